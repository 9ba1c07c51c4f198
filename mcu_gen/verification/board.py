"""Compares a board's audio with the host's."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from mcu_gen.folder import Build
from mcu_gen.harness.engine import Engine, Samples, checksum
from mcu_gen.harness.reading import expected_utterances
from mcu_gen.host_tools.board import Board
from mcu_gen.host_tools.protocol import Destination, Say, Speak
from mcu_gen.manifest import TextCheck
from mcu_gen.options import pause_samples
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
    texts: list[UtteranceCheck] = field(default_factory=list)  # that the board read itself

    @property
    def passed(self) -> bool:
        """Whether something was compared, and all of it was equal."""
        return bool(self.utterances) and not self.failures

    @property
    def failures(self) -> list[str]:
        """What differed, in a sentence each."""
        return [
            complaint.format(count)
            for complaint, checks in (
                ("The board differs from the host in {} sentences.", self.utterances),
                ("The board reads {} texts otherwise than the host.", self.texts),
            )
            if (count := sum(not check.passed for check in checks))
        ]


def check_board(board: Board, build: Build, utterances: Sequence[Sequence[int]]) -> BoardCheck:
    """Compute `utterances` on the board, silently, and with the build's C on the host.

    A build that reads text also has its board read the texts that the manifest holds.
    """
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
    texts = build.manifest.text["checks"] if build.manifest.text else []
    read = board.run((Say(text["text"]) for text in texts), Destination.NOWHERE)
    readings = [
        UtteranceCheck(report.samples, checksum(_as_on_host(engine, text)), report.checksum)
        for text, report in zip(texts, progress(read, "Reading"), strict=True)
    ]
    return BoardCheck(checks, info.kernels, board.real_time_factor(reports), instructions, readings)


def _as_on_host(engine: Engine, text: TextCheck) -> Samples:
    """Return the host's ids for the text as speech, with its pauses."""
    rate = engine.build.manifest.sample_rate
    *pauses, last = (np.zeros(pause_samples(ms, rate), np.int16) for ms in text["pauses_ms"])
    speech = map(engine.speak, expected_utterances(text))
    return np.concatenate(
        [*(part for pair in zip(pauses, speech, strict=True) for part in pair), last]
    )
