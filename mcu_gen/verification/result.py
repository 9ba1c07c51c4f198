"""All that `verify` found."""

from dataclasses import dataclass

from mcu_gen.verification.board import BoardCheck
from mcu_gen.verification.host import HostCheck


@dataclass(frozen=True)
class Verification(HostCheck):
    """The host's report, with the board's check if there was one."""

    board: BoardCheck | None
