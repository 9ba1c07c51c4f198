"""`mcu-gen flash`."""

from pathlib import Path

import click

from mcu_gen.cli import _common as common


@click.command()
@common.build_argument
@common.port_option
@click.option("--drive", metavar="FOLDER", type=Path, help="The USB drive of a Pico or Nucleo.")
def command(folder: Path | None, port: str | None, drive: Path | None) -> None:
    """Verify, compile and flash a build, and wait for the board to answer."""
    from mcu_gen.commands.flash import flash
    from mcu_gen.folder import open_build

    build = open_build(folder)
    device = flash(build, port, drive)
    click.echo(f"The board on {device} runs build {build.firmware_id}.")
