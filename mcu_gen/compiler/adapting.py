"""Adapts the activations' formats to a voice, where one scale for a whole layer is too coarse.

Each remedy costs some flash or time, so it is used only where rounding is measured to do harm.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from mcu_gen.compiler.calibration import Calibration, calibrate
from mcu_gen.compiler.factors import Factors, propose_factors
from mcu_gen.compiler.formats import Format, Precision, channel_units, choose_formats
from mcu_gen.compiler.rewrites import Rewrite, propose_rewrites, rewrite
from mcu_gen.compiler.trials import Trial, make_trials
from mcu_gen.graph.ops import Curve, Floats, Graph, Op
from mcu_gen.graph.reference import Stimulus, Watcher
from mcu_gen.progress import progress

# Values whose rounding beats the goal by this much are not worth a remedy.
_HARMLESS_DB = 12.0
# A block may need several rewrites, and gets one a round.
_MOST_ROUNDS = 3
_USUAL = Precision()
FINE = Precision(table_sharing=1, short_biases=False)

Remedy = TypeVar("Remedy", bound=Rewrite | Factors)


@dataclass(frozen=True)
class Adapted:
    """A graph that computes the same as the voice's, and all that quantizing it takes."""

    graph: Graph
    calibration: Calibration
    trials: list[Trial]
    precision: Precision = _USUAL
    rewrites: Sequence[Rewrite] = ()
    factors: Sequence[Factors] = ()

    @cached_property
    def formats(self) -> dict[Op, Format]:
        """The format of each value."""
        factors = {op: own for group in self.factors for op, own in group.by_value().items()}
        return choose_formats(self.graph, self.calibration, factors, self.precision)

    @property
    def notes(self) -> list[str]:
        """What was done, in a phrase each."""
        notes = [remedy.note for remedy in (*self.rewrites, *self.factors)]
        if self.precision.table_sharing < _USUAL.table_sharing:
            notes.append("biases are int32, and each activation has a table of its own")
        if self.precision.headroom != _USUAL.headroom:
            notes.append(f"ranges are {self.precision.headroom:g} times those of the calibration")
        return notes

    @cached_property
    def failing(self) -> list[Trial]:
        """The trials whose goal is missed when the activations are rounded."""
        return [each for each in self.trials if each.activation_margin(self._round(each.ops)) < 0]

    def needed(self, remedies: Iterable[Remedy]) -> list[Remedy]:
        """Return the remedies for values whose rounding matters to a failing trial."""
        return [
            remedy
            for remedy in progress(list(remedies) if self.failing else [], "Finding coarse layers")
            for trial in self.failing
            if remedy.values[0] in trial.ops
            and trial.activation_margin(self._round(remedy.values), quick=True) < _HARMLESS_DB
        ]

    def _round(self, values: Collection[Op]) -> Watcher:
        def watch(op: Op, _inputs: list[Floats], value: Floats) -> Floats:
            if op not in values:
                return value
            units = channel_units(op, self.formats[op])
            # A table's entries and its interpolation about double the error of rounding.
            units *= 2 if isinstance(op, Curve) else 1
            return np.rint(value / units) * units

        return watch


def adapt(
    graph: Graph,
    stimuli: Sequence[Stimulus],
    held_out: Sequence[Stimulus],
    everywhere: bool = False,
) -> Adapted:
    """Calibrate, with the remedies that this voice needs or, if `everywhere`, all that help."""

    def choose(remedies: Iterable[Remedy]) -> list[Remedy]:
        return list(remedies) if everywhere else adapted.needed(remedies)

    rewrites: list[Rewrite] = []
    for remaining in range(_MOST_ROUNDS, -1, -1):
        calibration = calibrate(graph, stimuli, held_out)
        adapted = Adapted(graph, calibration, make_trials(graph, held_out), rewrites=rewrites)
        if not remaining or not (more := choose(propose_rewrites(graph, calibration))):
            break
        graph, rewrites = rewrite(graph, more), rewrites + more
    if factors := choose(propose_factors(graph, calibration)):
        adapted = replace(adapted, factors=factors)
    if everywhere or adapted.failing:
        adapted = replace(adapted, precision=FINE)
    return adapted
