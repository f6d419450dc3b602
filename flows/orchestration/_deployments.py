"""`microclust serve`: a Prefect deployment for each scheduled catalog."""

from contextlib import ExitStack, suppress
from hashlib import sha256
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

import prefect
from filelock import FileLock
from prefect.deployments.runner import EntrypointType
from prefect.exceptions import ObjectNotFound
from prefect.schedules import Cron
from prefect.settings import get_current_settings

from .._flows import run_flow
from ._config import ScheduledRun, read_config
from ._server import connect_server


def serve_catalogs(config_path: Path) -> None:
    """Run the config's catalogs on their schedules, one at a time, until Ctrl-C or SIGTERM."""
    catalogs, home = read_config(config_path), get_current_settings().home
    is_external_server = bool(get_current_settings().api.url)
    with connect_server(is_temporary=False) as ui_url, ExitStack() as stack:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(home / "microclust-serve.lock"):  # concurrent processes must not claim one deployment name
            deployments = [_create_deployment(name, catalog, config_path) for name, catalog in catalogs.items()]
        for deployment, catalog in zip(deployments, catalogs.values(), strict=True):
            print(f"{deployment.name}: '{catalog.cron}' ({catalog.timezone}) into {catalog.out}")
            with suppress(OSError):
                catalog.out.mkdir(parents=True, exist_ok=True)  # for status.json, in case the first run fails
            for path in catalog.inputs:
                if isinstance(path, Path) and not path.exists():
                    print(f"  {path} does not exist yet. Runs will fail until it does.")
        if not is_external_server and (password := get_current_settings().api.auth_string):
            file = stack.enter_context(NamedTemporaryFile("w", dir=home, prefix="password-"))  # mode 0600
            print(password.get_secret_value(), file=file, flush=True)
            print(f"The server's password is in {file.name}")
        print(f"Runs and their results: {ui_url}\nStop with Ctrl-C.", flush=True)
        # The limit is per process. A deployment's concurrency slot could stay occupied after a crash.
        prefect.serve(*deployments, limit=1, print_starting_message=False)


def _create_deployment(name: str, catalog: ScheduledRun, config_path: Path) -> Any:
    """Prefect would overwrite a deployment of the same name, so a name that another config uses gets a suffix."""
    tag = f"config-{sha256(bytes(config_path.resolve())).hexdigest()[:8]}"
    with prefect.get_client(sync_client=True) as client, suppress(ObjectNotFound):
        existing = client.read_deployment_by_name(f"{run_flow.name}/{name}")
        if tag not in existing.tags and existing.parameters.get("settings", {}).get("out") != str(catalog.out):
            name = f"{name}-{tag}"
    deployment: Any = run_flow.to_deployment(
        name,
        schedule=Cron(catalog.cron, timezone=catalog.timezone),
        parameters=catalog.get_flow_parameters(),
        tags=[tag],
        entrypoint_type=EntrypointType.MODULE_PATH,
    )
    deployment.apply()
    return deployment
