"""For `build`: how much a build reads, and the plan that has room for it."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from mcu_gen.compiler.cost import Cost, choose_plan
from mcu_gen.compiler.model import Model
from mcu_gen.compiler.packing import Constants
from mcu_gen.compiler.schedule import NO_EXTRAS, Extras, Plan
from mcu_gen.emit.text import CompiledText, TextSize, compile_text, smallest_text
from mcu_gen.errors import McuGenError
from mcu_gen.targets import Target
from mcu_gen.text import Frontend
from mcu_gen.text.phrases import read_phrases
from mcu_gen.text.slots import Kind
from mcu_gen.voices.config_types import Config, espeak_voice

Fitted = tuple[CompiledText, Plan, Constants, Cost]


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
        if size != "none" or phrases is not None or pronunciations or g2p != "lexicon":
            self._frontend = Frontend(config, g2p, pronunciations)
        self._phrases = []
        if self._frontend and phrases is not None:
            self._phrases = read_phrases(phrases, self._frontend)
        has_text_slot = any(s.kind is Kind.TEXT for p in self._phrases for s in p.template.slots)
        # What the build has at the least. Its phrases say the same at any size.
        self.least = self._compile(size or ("all" if has_text_slot else "none"))

    def fit(self, model: Model, ram: int | None, extras: Extras = NO_EXTRAS) -> Fitted:
        """Return the text and the plan for `model`, with the cost of both."""
        if self._size is not None or not self._frontend or not self._target.flash_bytes:
            return self._plan(self.least, model, ram, extras)
        least = self._plan(self.least, model, ram, extras)
        room = self._target.flash_bytes - least[3].flash_bytes + self.least.reader_bytes
        if room < smallest_text(self._frontend, self._phrases, self._target.core):
            return least
        try:
            most = self._plan(self._compile(room), model, ram, extras)
        except McuGenError:  # `ram` has no room for the reader
            return least
        return least if most[3].shortfall(self._target) else most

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
        extras = replace(
            extras,
            script_bytes=text.script_bytes,
            script_work_bytes=text.script_work_bytes,
            script_stack_bytes=640 if text.record else 256 * bool(text.script_bytes),
        )
        plan, constants, cost = choose_plan(model, self._target, ram, extras)
        flash_bytes = cost.flash_bytes + text.reader_bytes + text.phrase_bytes
        return text, plan, constants, replace(cost, flash_bytes=flash_bytes)
