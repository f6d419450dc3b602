"""The exception hierarchy."""


class InputError(ValueError):
    """Invalid input or settings. The message names the cause and the remedy."""


class HeldError(InputError):
    """A run or an edit exceeded a change threshold and was not published. `accept` overrides the guards."""


class LockedError(InputError):
    """Another process is changing the result directory. The same request can succeed later."""
