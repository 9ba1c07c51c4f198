"""What can be built for. A target is data: a core, a clock, memories and pins."""

from mcu_gen.errors import McuGenError
from mcu_gen.targets.boards import TARGETS, boards_by_macro
from mcu_gen.targets.cores import Core
from mcu_gen.targets.kernels import Kernels
from mcu_gen.targets.target import Target

__all__ = ["TARGETS", "Core", "Kernels", "Target", "boards_by_macro", "find_target"]


def find_target(name: str) -> Target:
    """Return the target called `name`."""
    if name not in TARGETS:
        raise McuGenError(f"There is no target {name!r}. Choose one of: {', '.join(TARGETS)}.")
    return TARGETS[name]
