"""For `build`: how much a build reads, and the plan that has room for it."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from mcu_gen.compiler.cost import Cost, choose_plan
from mcu_gen.compiler.model import Model
from mcu_gen.compiler.packing import Constants
from mcu_gen.compiler.schedule import Extras, Plan
from mcu_gen.emit.text import CompiledText, TextSize, compile_text, smallest_text
from mcu_gen.errors import McuGenError
from mcu_gen.targets import Target
from mcu_gen.text import Frontend
from mcu_gen.text.phrases import read_phrases
from mcu_gen.text.slots import Kind
from mcu_gen.voices.config_types import Config, espeak_voice

_STACK_FOR_TEXT, _STACK_FOR_PHRASES = 640, 256


class Fitted(NamedTuple):
    """What a build reads, and the plan that has room for it, with the cost of both."""

    text: CompiledText
    plan: Plan
    constants: Constants
    cost: Cost


class ReadingOptions:
    """`--text` and `--phrases`, checked at once.

    With no `size`, the host reads all, a board as much as fits, and a bare core nothing.
    """

    def __init__(
        self,
        config: Config,
        target: Target,
        prefix: str,
        size: TextSize | None,
        phrases: str | Path | None,
        g2p: str,
        pronunciations: Mapping[str, str],
    ) -> None:
        self._target, self._prefix, self._is_vocoder = target, prefix, config["graph"] == "vocos"
        self._compiled: dict[TextSize, CompiledText] = {}
        is_english = not self._is_vocoder and espeak_voice(config).partition("-")[0] == "en"
        if size is None and not (is_english and g2p == "lexicon"):
            size = "none"
        elif size is None and target.flash_bytes is None:
            size = "none" if target.core.machine else "all"
        self._size = size
        self._frontend = None
        self._last_fit: tuple[Model, tuple[int | None, Extras], Fitted] | None = None
        if size != "none" or phrases is not None or pronunciations or g2p != "lexicon":
            self._frontend = Frontend(config, g2p, pronunciations)
        self._phrases = []
        if self._frontend and phrases is not None:
            self._phrases = read_phrases(phrases, self._frontend)
        # What the build has at the least. Its phrases say the same at any size.
        self.least = self._compile(self._least_size() if size is None else size)

    def fit_least(self, model: Model, ram: int | None, extras: Extras) -> Fitted:
        """Fit `least` with `model`. Planning is slow, so the last answer is kept."""
        last = self._last_fit
        if not (last and last[0] is model and last[1] == (ram, extras)):
            last = self._last_fit = model, (ram, extras), self._plan(self.least, model, ram, extras)
        return last[2]

    def fit(self, model: Model, ram: int | None, extras: Extras) -> Fitted:
        """Fit as much text as was asked for, or else as `model` leaves room for on a board."""
        least = self.fit_least(model, ram, extras)
        if self._size is not None or not self._frontend or not self._target.flash_bytes:
            return least
        room = self._target.flash_bytes - least.cost.flash_bytes + self.least.reader_bytes
        if room < smallest_text(self._frontend, self._phrases, self._target.core):
            return least
        try:
            most = self._plan(self._compile(room), model, ram, extras)
        except McuGenError:  # `ram` has no room for the reader
            return least
        return least if most.cost.shortfall(self._target) else most

    def _least_size(self) -> TextSize:
        slots = (slot for phrase in self._phrases for slot in phrase.template.slots)
        if self._frontend and any(slot.kind is Kind.TEXT for slot in slots):
            return smallest_text(self._frontend, self._phrases, self._target.core)
        return "none"

    def _compile(self, size: TextSize) -> CompiledText:
        if size not in self._compiled:
            self._compiled[size] = (
                CompiledText()
                if self._is_vocoder
                else compile_text(
                    self._frontend, size, self._phrases, self._target.core, self._prefix
                )
            )
        return self._compiled[size]

    def _plan(self, text: CompiledText, model: Model, ram: int | None, extras: Extras) -> Fitted:
        for_phrases = _STACK_FOR_PHRASES if text.script_bytes else 0
        extras = replace(
            extras,
            script_bytes=text.script_bytes,
            script_work_bytes=text.script_work_bytes,
            script_stack_bytes=_STACK_FOR_TEXT if text.record else for_phrases,
        )
        plan, constants, cost = choose_plan(model, self._target, ram, extras)
        flash_bytes = cost.flash_bytes + text.reader_bytes + text.phrase_bytes
        return Fitted(text, plan, constants, replace(cost, flash_bytes=flash_bytes))
