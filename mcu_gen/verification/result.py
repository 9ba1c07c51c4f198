"""What `verify` found."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import median

from mcu_gen.compiler.difference import describe
from mcu_gen.graph.ops import Floats
from mcu_gen.graph.reference import Stimulus
from mcu_gen.harness.engine import Samples
from mcu_gen.manifest import Accuracy, Difference
from mcu_gen.verification.board import BoardCheck


@dataclass(frozen=True)
class Sentence:
    """One sentence of the C against the reference, which is given the C's durations."""

    text: str
    stimulus: Stimulus = field(repr=False)
    expected: Floats = field(repr=False)
    samples: Samples = field(repr=False)
    frame_snr: float  # the median of its audible frames
    snr: float
    correlation: float
    level: float  # of the C, as a multiple of the reference's
    images: float  # above the voice's own band, in dB of the whole
    audible_frames: int
    poor_frames: int
    other_durations: int  # tokens that the reference rounds the other way
    wrong_durations: int  # those of them that are not close calls
    input_checksum: str
    checksum: str


def poor_share(sentences: Sequence[Sentence]) -> float:
    """Return the share of all audible frames that are poor."""
    return sum(s.poor_frames for s in sentences) / sum(s.audible_frames for s in sentences)


@dataclass(frozen=True)
class HostCheck:
    """The C on the host. `failures` says what is wrong, in a sentence each."""

    sentences: list[Sentence]
    layer_snrs: dict[str, float]
    failures: list[str]
    accepted: list[str]  # the pass marks that it misses, if it was built to accept that
    # From the original, if the voice was compressed. `sentences` are then against that voice.
    difference: Difference | None = field(default=None, kw_only=True)

    @property
    def passed(self) -> bool:
        """Whether nothing is wrong."""
        return not self.failures

    @property
    def caveat(self) -> str:
        """What to tell whoever uses a build that misses pass marks. Empty for any other."""
        missed = " ".join(self.accepted)
        return missed and f"Built with --accept-inaccurate, and below the pass marks. {missed}"

    @property
    def compression_note(self) -> str:
        """What to tell whoever uses a compressed voice. Empty for any other."""
        note = "The voice is compressed, and the C is compared with the compressed float voice."
        return f"{note} {describe(self.difference)}" if self.difference else ""

    @property
    def summary(self) -> Accuracy:
        """The figures that the pass marks apply to."""
        each = self.sentences
        return {
            "worst_frame_snr_db": round(min(s.frame_snr for s in each), 1),
            "median_snr_db": round(median(s.snr for s in each), 1),
            "worst_snr_db": round(min(s.snr for s in each), 1),
            "poor_frame_share": round(poor_share(each), 4),
            "worst_level_error": round(max(abs(s.level - 1) for s in each), 4),
            "tokens": sum(len(s.stimulus.ids) for s in each),
            "other_durations": sum(s.other_durations for s in each),
        }


@dataclass(frozen=True)
class Verification(HostCheck):
    """The host's check, with the board's if there was one."""

    board: BoardCheck | None
    edited_firmware: list[str]  # files under firmware/ that differ from what was built
