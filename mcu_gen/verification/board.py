"""Compares a board's audio with the host's."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from mcu_gen.folder import Build
from mcu_gen.harness.engine import Engine, checksum
from mcu_gen.host_tools.board import Board
from mcu_gen.host_tools.protocol import Destination, Speak
from mcu_gen.progress import progress

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class UtteranceCheck:
    """One utterance on both sides."""

    samples: int  # on the board
    host_checksum: int
    board_checksum: int

    @property
    def passed(self) -> bool:
        """Whether the board gave the host's samples."""
        return self.host_checksum == self.board_checksum


@dataclass(frozen=True)
class BoardCheck:
    """The checksums, and the speed in the terms that the board can give."""

    utterances: list[UtteranceCheck]
    kernels: str
    real_time_factor: float | None  # measured; None on QEMU
    instructions_per_second: float | None  # of audio, emulated; None except on QEMU

    @property
    def passed(self) -> bool:
        """Whether something was compared, and all of it was equal."""
        return bool(self.utterances) and all(check.passed for check in self.utterances)


def check_board(board: Board, build: Build, utterances: Sequence[Sequence[int]]) -> BoardCheck:
    """Compute `utterances` on the board, silently, and with the build's C on the host."""
    info = board.info
    if info.build_id != build.firmware_id:
        log.warning("The board runs another build than %s. `mcu-gen flash` updates it.", build.path)
    engine = Engine(build)
    reports = list(progress(board.run(map(Speak, utterances), Destination.NOWHERE), "Board"))
    checks = [
        UtteranceCheck(report.samples, checksum(engine.speak(ids)), report.checksum)
        for ids, report in zip(utterances, reports, strict=True)
    ]
    seconds = sum(report.samples for report in reports) / info.sample_rate
    counted = seconds and not info.clock_hz
    instructions = sum(report.cycles for report in reports) / seconds if counted else None
    return BoardCheck(checks, info.kernels, board.real_time_factor(reports), instructions)
