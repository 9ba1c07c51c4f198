"""For `build`: the models to try, in order, within a bound on flash."""

from collections.abc import Iterator, Sequence

from mcu_gen.compiler.compression import SMALLEST_SHARE, Compressor, SizeOf, original_of
from mcu_gen.compiler.model import Compiler, Model
from mcu_gen.compiler.resampling import RATES
from mcu_gen.errors import McuGenError
from mcu_gen.manifest import CheckSentence
from mcu_gen.targets import Target
from mcu_gen.voices import Voice

# A sketch can be this much larger than the exact voice.
_SKETCH_ERROR = 1.02


class Ladder:
    """The exact voice, more and more accurate for as long as it fits, and then a compressed one.

    The bound is `flash` or the target's own, whichever is less. `text_bytes` of it are taken by
    the reader of text, which a smaller `--text` would give back.
    """

    def __init__(
        self, voice: Voice, rate: int, target: Target, flash: int | None, text_bytes: int = 0
    ) -> None:
        self._voice, self._rate, self._target, self._text_bytes = voice, rate, target, text_bytes
        self._compiler = Compiler(voice, rate)
        self.sketch = self._compiler.sketch()
        self.limit = min((n for n in (flash, target.flash_bytes) if n is not None), default=None)
        self._asked = flash is not None and flash == self.limit

    def is_hopeless(self, size_of: SizeOf) -> bool:
        """Whether the target's own flash is too small to be worth a search."""
        return not self._asked and bool(
            self.limit and self.limit < SMALLEST_SHARE * size_of(self.sketch)
        )

    def models(self, size_of: SizeOf, sentences: Sequence[CheckSentence]) -> Iterator[Model]:
        """Yield models that fit. Raises McuGenError if the next would not, however compressed."""
        if self.limit is None or size_of(self.sketch) <= self.limit * _SKETCH_ERROR:
            for model in self._compiler.models():
                if self.limit is not None and size_of(model) > self.limit:
                    break
                yield model
            else:
                return
        assert self.limit is not None
        compressor = Compressor(self._compiler, original_of(self._voice, self._rate, sentences))
        found = False
        for model in compressor.models(size_of, self.limit):
            found = True
            yield model
        if not found:
            raise self._refusal(self.limit, compressor.smallest_size(size_of))

    def _refusal(self, limit: int, smallest: int | None) -> McuGenError:
        name, target = self._voice.name, self._target
        if smallest is None:
            return McuGenError(
                f"{name} does not fit in {limit:,} bytes of flash, and misses the pass marks "
                "however little it is compressed. Give it more flash, or use --voice starter."
            )
        if self._asked and smallest <= (target.flash_bytes or smallest):
            advice = [f"The smallest that passes is --flash {smallest}."]
        else:
            advice = [f"{target.name} has {target.flash_bytes:,} for it."]
        if self._text_bytes:
            advice.insert(0, f"Reading text takes {self._text_bytes:,}: give a smaller --text.")
        # Only a spectrum has rows that a lower rate leaves out.
        if self._compiler.graph.synthesis and self._rate > min(RATES):
            advice.append("A lower --rate takes less.")
        return McuGenError(
            f"{name} needs {smallest:,} bytes of flash to meet the pass marks when compressed: "
            f"{smallest - limit:,} short. {' '.join(advice)}"
        )
