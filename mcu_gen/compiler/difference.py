"""How far a compressed voice is from its original, by measures that allow for shifts of phase."""

from collections.abc import Iterator, Sequence

import numpy as np

from mcu_gen.compiler.mel_error import mel_errors, mel_powers
from mcu_gen.graph import accuracy, reference
from mcu_gen.graph.ops import Floats, Graph
from mcu_gen.graph.reference import Stimulus
from mcu_gen.manifest import Difference

# The pass marks. The first is half of what another noise seed does to the starter voice.
MEL_ERROR, WORST_MEL_ERROR = 0.75, 1.1
FRAME_SNR = 10.0
DURATION_ERROR = 0.2
# What each error counts for in a search, at its mark, beside the mel error at its own. The frame
# SNR is seldom the first to fail, and few weights decide the durations.
SNR_WEIGHT, DURATION_WEIGHT = 0.3, 0.25


class Original:
    """What a voice makes of some utterances, to compare others with."""

    def __init__(self, graph: Graph, stimuli: Sequence[Stimulus]) -> None:
        self._stimuli = stimuli
        self._durations = self._time(graph)
        self._samples = [reference.synthesize(graph, stimulus) for stimulus in stimuli]
        self._mels = [mel_powers(each, graph.sample_rate, graph.hop) for each in self._samples]

    def difference(self, graph: Graph) -> Difference:
        """Measure a graph with other weights."""
        errors, snrs = [], []
        for stimulus, expected, mel in zip(self._stimuli, self._samples, self._mels, strict=True):
            actual = reference.synthesize(graph, stimulus)
            errors.append(mel_errors(mel, mel_powers(actual, graph.sample_rate, graph.hop)))
            snrs.append(accuracy.frame_snr(expected, actual, graph.hop))
        return Difference(
            mel_error_db=_rms(np.vstack(errors)),
            worst_mel_error_db=max(map(_rms, errors)),
            worst_frame_snr_db=round(min(snrs), 1),
            duration_error_frames=self.duration_error(graph),
        )

    def duration_error(self, graph: Graph) -> float:
        """That one figure alone, which is quick."""
        return _rms(self._time(graph) - self._durations)

    def _time(self, graph: Graph) -> Floats:
        if not graph.timing:
            return np.zeros(1)
        return np.hstack([reference.exact_durations(graph, each.ids) for each in self._stimuli])


def missed_marks(difference: Difference) -> Iterator[str]:
    """Say, in a sentence each, which pass marks a compressed voice misses."""
    if (mel := difference["mel_error_db"]) > MEL_ERROR:
        yield f"The mel error is {mel:.2f} dB, over {MEL_ERROR} dB."
    if (mel := difference["worst_mel_error_db"]) > WORST_MEL_ERROR:
        yield f"One sentence has a mel error of {mel:.2f} dB, over {WORST_MEL_ERROR} dB."
    if (snr := difference["worst_frame_snr_db"]) < FRAME_SNR:
        yield f"One sentence has a median frame SNR of {snr} dB, under {FRAME_SNR:g} dB."
    if (frames := difference["duration_error_frames"]) > DURATION_ERROR:
        yield f"Durations are off by {frames:.2f} frames RMS, over {DURATION_ERROR}."


def describe(difference: Difference) -> str:
    """Return the figures as a sentence."""
    mel, snr = difference["mel_error_db"], difference["worst_frame_snr_db"]
    return (
        f"Against the original voice: mel error {mel:.2f} dB ({MEL_ERROR} passes), median frame "
        f"SNR {snr} dB in the worst sentence, durations off by "
        f"{difference['duration_error_frames']:.2f} frames RMS (measured)."
    )


def _rms(values: Floats) -> float:
    return round(float(np.sqrt(np.mean(values**2))), 4)
