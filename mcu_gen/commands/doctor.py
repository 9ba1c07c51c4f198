"""`doctor`: what this computer lacks for each target."""

from collections.abc import Iterable
from dataclasses import dataclass

from mcu_gen.devices.flashers import flasher_for
from mcu_gen.emit.firmware import links_image
from mcu_gen.errors import McuGenError
from mcu_gen.targets import TARGETS, Target
from mcu_gen.toolchains import programs
from mcu_gen.toolchains.cross import required_programs
from mcu_gen.toolchains.host import host_compiler


@dataclass(frozen=True)
class Lacks:
    """For each task, how to get each tool that is missing. None if the target has no such task."""

    build: dict[str, str]
    emulate: dict[str, str]
    flash: dict[str, str] | None


def doctor() -> dict[str, Lacks]:
    """Return what is missing, by target. It runs no tool and touches no board."""
    return {name: _lacks(target) for name, target in TARGETS.items()}


def _lacks(target: Target) -> Lacks:
    host = _host_lacks()  # every task checks its samples on the host
    emulator = required_programs(target.core) if target.core.machine else []
    build = host | _missing(["zig"] if links_image(target) else [])
    return Lacks(
        build=build,
        emulate=host | _missing(emulator),
        flash=build | flasher_for(target).lacks(None) if target.port else None,
    )


def _host_lacks() -> dict[str, str]:
    try:
        host_compiler()
    except McuGenError:
        return _missing(["zig"]) or {"CC": "it names no program; correct or remove the variable"}
    return {}


def _missing(names: Iterable[str]) -> dict[str, str]:
    return {name: programs.how_to_install(name) for name in names if not programs.locate(name)}
