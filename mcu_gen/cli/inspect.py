"""`mcu-gen inspect`."""

from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from mcu_gen.cli._common import json_option, print_json, print_table

if TYPE_CHECKING:
    from mcu_gen.commands.inspect import Fit, Inspection

# The search takes about half a minute at this size, and many minutes for a piperlite voice.
_QUICK_PARAMETERS = 500_000


@click.command()
@click.argument("voice", metavar="V")
@click.option(
    "--smallest/--no-smallest",
    default=None,
    help="Search for the least --flash that it passes at. "
    f"[default: for up to {_QUICK_PARAMETERS:,} parameters]",
)
@json_option
def command(voice: str, smallest: bool | None, as_json: bool) -> None:
    """Show a voice's graph, and which targets hold it."""
    from mcu_gen.commands.inspect import inspect, smallest_flash
    from mcu_gen.voices import load_voice

    loaded = load_voice(voice)
    found = inspect(loaded)
    smallest = found.parameters <= _QUICK_PARAMETERS if smallest is None else smallest
    if as_json:
        fits = [asdict(fit) | {"real_time": fit.real_time} for fit in found.targets]
        sizes = smallest_flash(loaded) if smallest else None
        print_json(asdict(found) | {"targets": fits, "smallest_flash": sizes})
        return
    click.echo(
        f"{found.name}: {found.graph} graph, {found.parameters:,} parameters, "
        f"{found.sample_rate} Hz, licence {found.licence}\n"
        f"SHA-256 {found.digest}\n"
        f"{found.macs_per_second / 1e6:.1f} M multiply-accumulates a second of audio\n"
    )
    _print_layers(found)
    click.echo("\nEstimated. A voice that is not int8 already may need more flash.\n")
    _print_targets(found)
    if smallest:
        _print_smallest(smallest_flash(loaded))
    else:
        click.echo("\n--smallest finds the least flash that it passes at when compressed.")


def _print_smallest(sizes: dict[str, int]) -> None:
    if not sizes:
        click.echo("\nCompressed, it misses the pass marks at any size.")
        return
    click.echo("\nThe smallest flash that it passes at, compressed and with no text (measured):\n")
    rows = [
        [size, ", ".join(name for name in sizes if sizes[name] == size)]
        for size in sorted(set(sizes.values()))
    ]
    print_table(["--flash", "Targets"], rows, "><")


def _print_layers(found: "Inspection") -> None:
    rows = [
        [
            layer.name,
            layer.stage,
            " x ".join(map(str, layer.shape)),
            "int8" if layer.on_grid else "float",
            f"{layer.macs_per_second / 1e6:.2f}",
        ]
        for layer in found.layers
    ]
    print_table(["Layer", "Stage", "Rows, taps, inputs", "Stored", "M MAC/s"], rows, "<<<<>")


def _print_targets(found: "Inspection") -> None:
    rows = [
        [
            fit.target,
            f"{fit.flash_bytes:,}",
            f"{fit.ram_bytes:,}",
            f"{fit.instructions_per_second / 1e6:.0f}",
            fit.real_time_mhz or "-",
            fit.clock_mhz or "-",
            _verdict(fit),
        ]
        for fit in found.targets
    ]
    header = ["Target", "Flash", "RAM", "M instructions/s", "MHz needed", "MHz", "Verdict"]
    print_table(header, rows, "<>>>>><")


def _verdict(fit: "Fit") -> str:
    if fit.worth_compressing:
        return "too little flash: build will compress it"
    if fit.shortfall:
        return f"does not fit: needs {fit.shortfall}"
    verdicts = {True: "real time", False: "slower than playback", None: "depends on the chip"}
    return verdicts[fit.real_time]
