"""Runs of the sample catalog with a taxonomy file."""

from pathlib import Path

#: The true subjects of the sample catalog. In a run with these names, each one's index is its node id.
SUBJECT_NAMES = [
    "Cooking",
    "Python programming",
    "Statistics",
    "Personal finance",
    "Astronomy",
    "Photography",
    "Music theory",
]


def run_with_taxonomy(cli_runner, lines, *options, catalog=None, file_name="taxonomy.txt", exit_code=0):
    """Write `lines` as the taxonomy file, and run `catalog`, which defaults to the sample."""
    Path(file_name).write_text("\n".join(lines))
    catalog = cli_runner.sample if catalog is None else catalog
    return cli_runner.run_catalog(catalog, "--taxonomy", file_name, *options, exit_code=exit_code)


def compute_name_accuracy(units):
    """Return the fraction of the units whose cluster has the name of their true subject."""
    return (units["cluster_name"] == units["subject"]).mean()
