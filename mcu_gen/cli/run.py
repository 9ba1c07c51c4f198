"""`mcu-gen run`."""

import logging
from pathlib import Path

import click

log = logging.getLogger(__name__)


@click.command()
@click.argument("sources", metavar="FILE.c...", nargs=-1, required=True, type=Path)
@click.option("--build", metavar="DIR", type=Path, help="By default the newest under build/.")
@click.option("--out", metavar="WAV", type=Path, help="Take the program's output as samples.")
@click.option("--timeout", metavar="S", default=120, type=click.IntRange(1), show_default=True)
def command(sources: tuple[Path, ...], build: Path | None, out: Path | None, timeout: int) -> None:
    """Run your own C program on a build's emulated core.

    What it gives to machine_put, of machine.h, goes to stdout.
    """
    from mcu_gen.commands.run import run

    output = run(sources, build, out=out, timeout=timeout)
    if out:
        log.info("Wrote %s", out)
    else:
        click.echo(output, nl=False)
