from ._errors import HeldError, InputError, LockedError
from ._formatting import format_count, format_examples
from ._gc import pause_gc
from ._secrets import HIDDEN, load_secret, redact_driver_message, redact_secrets, split_password, store_secret
from ._threads import limit_blas_threads, single_threaded
from ._urls import check_local_path, is_connection_string, is_url

__all__ = [
    "HIDDEN",
    "HeldError",
    "InputError",
    "LockedError",
    "check_local_path",
    "format_count",
    "format_examples",
    "is_connection_string",
    "is_url",
    "limit_blas_threads",
    "load_secret",
    "pause_gc",
    "redact_driver_message",
    "redact_secrets",
    "single_threaded",
    "split_password",
    "store_secret",
]
