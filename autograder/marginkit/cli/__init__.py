"""The command line: one module for each command.

Commands import the engine inside their functions, so that `--help` stays quick.
"""

import importlib
import io
import pkgutil
import sys
from typing import Any

import click

from marginkit.errors import MachineFault, UserError
from marginkit.garbage import collect_seldom


class Commands(click.Group):
    """Offers the modules that are present, since the handout ships the student's alone."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(m.name for m in pkgutil.iter_modules(__path__) if not m.name.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (UserError, MachineFault, OSError) as error:
            raise click.ClickException(str(error)) from None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
def main() -> None:
    """Set, check and grade a programming assignment.

    \b
    Example:
      marginkit check --help
    """
    collect_seldom()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a legacy console must not crash on a symbol
