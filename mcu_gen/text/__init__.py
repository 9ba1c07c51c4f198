"""Text to phoneme ids."""

from mcu_gen.text.frontend import Frontend, Utterance
from mcu_gen.text.inputs import parse_ids, read_text

__all__ = ["Frontend", "Utterance", "parse_ids", "read_text"]
