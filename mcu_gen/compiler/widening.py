"""Chooses the layers that get int16 weights: as few bytes of them as make the voice accurate."""

from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np

from mcu_gen.compiler.rounding import Rounded
from mcu_gen.compiler.trials import Trial
from mcu_gen.graph.ops import Graph, Op
from mcu_gen.progress import progress

# By how much each answer in turn beats the goal. Only int16 throughout meets the last.
_MARGINS_DB = (0, 1, 3, 10, 300)


def choose_narrow(rounded: Mapping[Op, Rounded], trials: Sequence[Trial]) -> Iterator[list[Op]]:
    """Yield the layers that can keep the int8 weights that they have in `rounded`.

    Each later answer is for a stricter goal, and the last is empty.
    """
    searches = [_Search(trial, rounded) for trial in trials]
    previous = None
    for margin in _MARGINS_DB:
        narrow = [op for search in searches for op in search.choose(margin)]
        if narrow != previous:
            yield narrow
        previous = narrow


class _Search:
    """The layers' error powers add up, so each is measured once and sets are only confirmed."""

    def __init__(self, trial: Trial, rounded: Mapping[Op, Rounded]) -> None:
        self._trial = trial
        self._rounded = {op: rounded[op] for op in trial.ops if op in rounded}
        self._errors: dict[Op, float] = {}

    def choose(self, margin_db: float) -> list[Op]:
        narrow = list(self._rounded)
        while narrow and (spare := self._trial.margin(self._with(narrow)) - margin_db) < 0:
            if not self._errors:
                layers = progress(self._rounded, "Ranking layers")
                self._errors = {op: self._error(op) for op in layers}
            # Cut the error by what is missing, rounded up to half a dB so that any BLAS agrees.
            allowed = sum(self._errors[op] for op in narrow) * 10 ** (np.floor(2 * spare) / 20)
            narrow = self._within(allowed)
        return narrow

    def _error(self, op: Op) -> float:
        return float(10 ** (-self._trial.quick_margin(self._with([op])) / 10))

    def _with(self, narrow: Collection[Op]) -> Graph:
        rounded = {op: self._rounded[op] for op in narrow}
        return self._trial.graph.with_changes(
            {op: {"weight": layer.weight, "bias": layer.bias} for op, layer in rounded.items()}
        )

    def _within(self, allowed: float) -> list[Op]:
        """The layers that save the most bytes for their error, as many as `allowed` covers."""
        narrow = []
        for op in sorted(
            self._errors, key=lambda op: self._errors[op] / self._rounded[op].codes.size
        ):
            if self._errors[op] <= allowed:
                narrow.append(op)
                allowed -= self._errors[op]
        return narrow
