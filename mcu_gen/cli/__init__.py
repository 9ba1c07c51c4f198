"""The `mcu-gen` command. Each subcommand is `command` in the module of its name.

Those modules import the rest of the package inside their functions, which keeps `--help` quick.
"""

import errno
import io
import logging
import os
import pkgutil
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from mcu_gen import __version__
from mcu_gen.errors import McuGenError
from mcu_gen.signals import unwinding_on_signals


class _Commands(click.Group):
    def main(self, args: Sequence[str] | None = None, *others: Any, **options: Any) -> Any:
        # On Windows, a pipe or file takes a code page that lacks most letters.
        if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.errors == "strict":
            sys.stdout.reconfigure(errors="backslashreplace")
        # Left to find the arguments, click on Windows would expand ?, *, $ and % in the text.
        given = [_with_home(each) for each in sys.argv[1:]] if args is None else args
        with unwinding_on_signals():
            return super().main(given, *others, **options)

    def list_commands(self, ctx: click.Context) -> list[str]:
        names = (module.name for module in pkgutil.iter_modules(__path__))
        return sorted(name for name in names if not name.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"{__name__}.{cmd_name}").command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        names = self.list_commands(ctx)
        if args[0] not in names and not ctx.resilient_parsing:
            ctx.fail(f"There is no command {args[0]!r}. Choose one of: {', '.join(names)}.")
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except McuGenError as error:
            raise click.ClickException(str(error)) from error
        except MemoryError as error:
            raise click.ClickException(
                "This computer ran out of memory. Close other programs, or choose a smaller voice."
            ) from error
        except OSError as error:
            if error.errno == errno.EPIPE:
                raise  # click exits quietly
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}.") from error


def _with_home(argument: str) -> str:
    """Windows shells leave ~ to the program."""
    return (
        str(Path(argument).expanduser()) if argument.startswith(("~/", f"~{os.sep}")) else argument
    )


class _Stderr(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        label = "Warning: " if record.levelno >= logging.WARNING else ""
        with suppress(OSError):  # the terminal has closed
            click.echo(label + record.getMessage(), err=True)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="mcu-gen")
def main() -> None:
    """Put a neural voice on a microcontroller."""
    logger = logging.getLogger("mcu_gen")
    logger.handlers = [_Stderr()]
    logger.setLevel(logging.INFO)
