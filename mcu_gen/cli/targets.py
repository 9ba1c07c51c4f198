"""`mcu-gen targets`."""

from typing import TYPE_CHECKING, Any

import click

from mcu_gen.cli import _common as common

if TYPE_CHECKING:
    from mcu_gen.targets import Target


@click.command()
@common.json_option
def command(as_json: bool) -> None:
    """List what can be built for, and each board's settings."""
    from mcu_gen.targets import TARGETS
    from mcu_gen.targets.settings import BAUDS, DEFAULT_BAUD

    if as_json:
        common.print_json([_facts(target) for target in TARGETS.values()])
        return
    rows = [
        [t.name, t.core.name, t.clock_mhz or "-", _kib(t.ram_bytes), _kib(t.flash_bytes)]
        for t in TARGETS.values()
    ]
    common.print_table(["Target", "Core", "MHz", "RAM for a voice", "Flash"], rows, "<<>>>")
    click.echo()
    common.print_table(["Board", "Outputs for --set, the default first"], _setting_rows(), "<<")
    click.echo(f"\nEvery board has baud={DEFAULT_BAUD}, and takes {', '.join(BAUDS)}.")


def _facts(target: "Target") -> dict[str, Any]:
    from mcu_gen.targets.settings import describe_settings

    limits = ("clock_mhz", "ram_bytes", "flash_bytes", "flash_mb_per_s")
    return {
        "name": target.name,
        "core": target.core.name,
        **{name: getattr(target, name) for name in limits},
        "settings": describe_settings(target),
    }


def _setting_rows() -> list[list[str]]:
    from mcu_gen.targets import TARGETS

    rows = []
    for target in TARGETS.values():
        for audio, output in target.wiring.outputs.items() if target.wiring else ():
            pins = " ".join(
                f"{key}={signal.default}" if signal.default else f"[{key}=PIN]"
                for key, signal in output.signals.items()
            )
            rows.append([target.name, f"audio={audio} {pins}"])
    return rows


def _kib(size: int | None) -> str:
    return "-" if size is None else f"{size // 1024} KiB"
