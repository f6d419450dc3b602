"""The optimizers that the selectors use, and the objective functions of the particle swarm."""
