from ._config import read_config
from ._deployments import serve_catalogs
from ._job_flow import execute_flow, job_flow, run_job
from ._notifications import create_notifier, send_notification

__all__ = [
    "create_notifier",
    "execute_flow",
    "job_flow",
    "read_config",
    "run_job",
    "send_notification",
    "serve_catalogs",
]
