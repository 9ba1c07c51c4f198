"""`mcu-gen doctor`."""

from dataclasses import asdict

import click

from mcu_gen.cli import _common as common


@click.command()
@common.json_option
def command(as_json: bool) -> None:
    """List what is missing to build, emulate and flash each target."""
    from mcu_gen.commands.doctor import doctor

    report = {name: asdict(lacks) for name, lacks in doctor().items()}
    if as_json:
        common.print_json(report)
        return
    rows = [[name, *map(_cell, tasks.values())] for name, tasks in report.items()]
    common.print_table(["Target", "Build", "Emulate", "Flash"], rows, "<<<<")
    fixes: dict[str, str] = {}
    for tasks in report.values():
        for lacks in tasks.values():
            fixes |= lacks or {}
    if fixes:
        click.echo("\n" + "\n".join(f"{tool}: {fix}" for tool, fix in fixes.items()))


def _cell(lacks: dict[str, str] | None) -> str:
    if lacks is None:
        return "-"
    return f"needs {', '.join(lacks)}" if lacks else "ready"
