"""The pass marks. Each function says, in a sentence each, what is not met."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import median

from mcu_gen.verification.result import Sentence, poor_share

FRAME_SNR = 30.0
POOR_FRAME_SNR, POOR_FRAME_SHARE = 20.0, 0.02
MEDIAN_SNR = 20.0
WAVEFORM_SNR = 30.0  # only for a voice that gives samples: it has no phases to shift
LEVEL = 0.02
IMAGES = -60.0
DURATION_MARGIN = 0.05


def missed(results: Sequence[Sentence], waveform: bool) -> Iterator[str]:
    """The marks for accuracy, which a voice may miss although its C is sound."""
    yield from _where("Durations are wrong", [s.wrong_durations > 0 for s in results])
    yield from _where(
        f"The median frame's SNR is under {FRAME_SNR:g} dB",
        [s.frame_snr < FRAME_SNR for s in results],
    )
    yield from _where(
        f"The SNR is under {WAVEFORM_SNR:g} dB",
        [waveform and s.snr < WAVEFORM_SNR for s in results],
    )
    yield from _where(
        f"The level is off by over {LEVEL:.0%}", [abs(s.level - 1) > LEVEL for s in results]
    )
    if (share := poor_share(results)) > POOR_FRAME_SHARE:
        yield (
            f"{share:.1%} of audible frames are under {POOR_FRAME_SNR:g} dB; "
            f"{POOR_FRAME_SHARE:.0%} may be."
        )
    if (typical := median(s.snr for s in results)) < MEDIAN_SNR:
        yield f"The median SNR is {typical:.1f} dB, under {MEDIAN_SNR:g} dB."


def faults(results: Sequence[Sentence], built: Mapping[str, str]) -> Iterator[str]:
    """What must hold for any voice. `built` has the samples' checksums by those of the inputs."""
    yield from _where("The length is wrong", [len(s.samples) != len(s.expected) for s in results])
    yield from _where(
        f"The change of rate leaves images above {IMAGES:g} dB",
        [s.images > IMAGES for s in results],
    )
    yield from _where(
        "The samples are not those that were built",
        [built.get(s.input_checksum, s.checksum) != s.checksum for s in results],
    )


def _where(problem: str, failing: list[bool]) -> Iterator[str]:
    if any(failing):
        yield f"{problem} in {sum(failing)} of {len(failing)} sentences."
