"""Measures what an approximation does to a voice, on sentences kept out of its calibration."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mcu_gen.graph import accuracy, reference
from mcu_gen.graph.ops import Floats, Graph, Op
from mcu_gen.graph.reference import Stimulus, Watcher
from mcu_gen.progress import progress, waiting

# Goals for one source of error, stricter than the pass marks to leave room for the others.
_WAVEFORM_SNR = 35.0
_FRAME_SNR = 36.0
_RARE_FRAME_SNR, _RARE_FRAMES = 22.0, 0.02
_MEAN_DURATION_ERROR = 0.001  # frames: the share of tokens that then round the other way

_QUICK_SENTENCES = 3

Pairs = Sequence[tuple[Floats, Floats]]  # the exact and the approximate result of each utterance


@dataclass(frozen=True)
class _Goal:
    """What to compare. Both measures are in dB above the goal."""

    run: Callable[[Graph, Stimulus, Watcher | None], Floats]
    typical: Callable[[Pairs], float]  # steady enough to rank layers by
    worst: Callable[[Pairs], float]
    activations: float  # dB by which rounding only the activations should beat the goal


class Trial:
    """The durations or the audio of some sentences, and the operators that decide them."""

    def __init__(
        self, graph: Graph, stimuli: Sequence[Stimulus], goal: _Goal, ops: Sequence[Op]
    ) -> None:
        self.graph, self.ops = graph, ops
        self._stimuli, self._goal = stimuli, goal

    @waiting("Trying the rounded voice")
    def margin(self, graph: Graph, watcher: Watcher | None = None) -> float:
        """By how many dB a changed graph beats the goal."""
        return self._goal.worst(self._pairs(graph, watcher, None))

    def quick_margin(self, graph: Graph, watcher: Watcher | None = None) -> float:
        """The same on fewer sentences and without the rare frames, to compare small changes by."""
        return round(self._goal.typical(self._pairs(graph, watcher, _QUICK_SENTENCES)), 2)

    def activation_margin(self, watcher: Watcher, quick: bool = False) -> float:
        """By how many dB the graph beats the goal for activations, if `watcher` rounds them."""
        measure = self.quick_margin if quick else self.margin
        return measure(self.graph, watcher) - self._goal.activations

    @cached_property
    def _exact(self) -> list[Floats]:
        stimuli = progress(self._stimuli, "Running the float voice")
        return [self._goal.run(self.graph, stimulus, None) for stimulus in stimuli]

    def _pairs(self, graph: Graph, watcher: Watcher | None, count: int | None) -> Pairs:
        actual = (self._goal.run(graph, stimulus, watcher) for stimulus in self._stimuli[:count])
        return list(zip(self._exact, actual, strict=False))


def make_trials(graph: Graph, stimuli: Sequence[Stimulus]) -> list[Trial]:
    """Return a trial of the durations, if the graph has any, and one of the audio."""
    timing = graph.stage("duration") if graph.timing else []
    goal = _SPECTRUM if graph.synthesis else _WAVEFORM
    audio = Trial(graph, stimuli, goal, [op for op in graph if op not in timing])
    return [Trial(graph, stimuli, _DURATIONS, timing), audio] if timing else [audio]


def _duration_margin(pairs: Pairs) -> float:
    error = np.abs(np.hstack([actual - exact for exact, actual in pairs])).mean()
    return float(20 * np.log10(_MEAN_DURATION_ERROR / (error + 1e-12)))


def _waveform_margin(pairs: Pairs) -> float:
    error = np.mean([10 ** (-accuracy.snr(*pair) / 10) for pair in pairs])
    return float(-10 * np.log10(error)) - _WAVEFORM_SNR


# Now and then a tiny error shifts the phase of a few frames, so a whole sentence's SNR is erratic.
def _frame_margin(pairs: Pairs) -> float:
    return min(accuracy.frame_snr(*pair, hop=pair[0].shape[1]) for pair in pairs) - _FRAME_SNR


def _spectrum_margin(pairs: Pairs) -> float:
    frames = np.hstack([accuracy.audible_frame_snrs(*pair, hop=pair[0].shape[1]) for pair in pairs])
    return min(_frame_margin(pairs), float(np.quantile(frames, _RARE_FRAMES)) - _RARE_FRAME_SNR)


def _frames(graph: Graph, stimulus: Stimulus, watcher: Watcher | None) -> Floats:
    return reference.synthesize(graph, stimulus, watcher).reshape(-1, graph.hop)


_DURATIONS = _Goal(
    lambda graph, stimulus, watcher: reference.exact_durations(graph, stimulus.ids, 1.0, watcher),
    _duration_margin,
    _duration_margin,
    -6.0,  # rounding the output to its fixed format is already near the goal
)
_WAVEFORM = _Goal(reference.synthesize, _waveform_margin, _waveform_margin, 7.0)
_SPECTRUM = _Goal(_frames, _frame_margin, _spectrum_margin, 5.0)
