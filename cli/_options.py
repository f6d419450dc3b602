"""Options and arguments that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, get_origin

import click

from ..common import check_local_path
from ..flows import JobSettings


class LocalPath(click.Path):
    """A path parameter that rejects URLs, which `Path` would take for relative paths."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return super().convert(check_local_path(value), param, ctx)
        except ValueError as error:
            self.fail(f"{error}.", param, ctx)


PATH = LocalPath(path_type=Path)
#: For commands that take unit ids, which may start with a hyphen, as -Ab3x does.
ID_CONTEXT_SETTINGS = {"ignore_unknown_options": True, "help_option_names": ["--help"]}

directory_argument = click.argument("directory", metavar="DIR", type=PATH)
dry_run_option = click.option("--dry-run", is_flag=True, help="Show what would change, and publish nothing.")
encoding_option = click.option("--encoding", metavar="NAME", help=JobSettings.model_fields["encoding"].description)
direct_option = click.option("--direct", is_flag=True, help="Run without Prefect: the same result, seconds sooner.")


def add_settings_options(settings_class: type[JobSettings]) -> Callable[[Any], Any]:
    """Add an option for each field. Options default to None, so that the settings know which ones were given."""

    def decorate(command: Any) -> Any:
        command = direct_option(command)
        for name, field in reversed(settings_class.model_fields.items()):
            parameters: Any = dict(field.json_schema_extra or {})  # type: ignore[arg-type]
            flag = parameters.pop("flag", f"--{name.replace('_', '-')}")
            if field.annotation is bool:
                flag, parameters = f"{flag}/--no-{name}" if field.default else flag, {"is_flag": True}
            parameters |= {"required": True} if field.is_required() else {"default": None}
            if name != "inputs":
                is_list = get_origin(field.annotation) is list
                command = click.option(flag, name, help=field.description, multiple=is_list, **parameters)(command)
        return click.argument("inputs", nargs=-1, required=True)(command)

    return decorate
