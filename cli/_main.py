"""The command group: error handling and exit codes."""

import errno
import gc
from typing import Any

import click

from ..common import HeldError, InputError
from . import _edit_commands as edits
from . import _job_commands as jobs
from . import _result_commands as results
from ._select import select_columns
from ._terminal import print_outcome, sanitize_text

EXIT_INPUT_ERROR, EXIT_HELD = 2, 3
GC_THRESHOLD = 100_000  # allocations


class CommandGroup(click.Group):
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Run as a program. Most objects live until exit, so frequent garbage collection would find little."""
        gc.set_threshold(GC_THRESHOLD)
        try:
            return super().__call__(*args, **kwargs)
        finally:
            gc.freeze()

    def invoke(self, context: click.Context) -> None:
        """Print the command's outcome or error."""
        try:
            outcome = super().invoke(context)
        except HeldError as error:
            click.echo(sanitize_text(error), err=True)
            context.exit(EXIT_HELD)
        except InputError as error:
            click.echo(sanitize_text(f"Error: {error}"), err=True)
            context.exit(EXIT_INPUT_ERROR)
        except OSError as error:
            if not error.errno or error.errno == errno.EPIPE:
                raise
            raise click.ClickException(f"A file could not be read or written: {error}. Try again.") from error
        if outcome:
            print_outcome(outcome)

    def list_commands(self, context: click.Context) -> list[str]:
        return list(self.commands)


@click.group(
    cls=CommandGroup,
    commands=[
        *jobs.group.commands.values(),
        *edits.group.commands.values(),
        *results.group.commands.values(),
        select_columns,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(package_name="microclust")
def main() -> None:
    """Sort course videos and other micro-learning units into named subjects, and keep them sorted.

    Start with `microclust demo`, then `microclust run catalog.csv --out subjects`.
    """
