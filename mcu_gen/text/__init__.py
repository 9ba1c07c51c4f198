"""Text to phoneme ids."""

from mcu_gen.text.frontend import Frontend
from mcu_gen.text.inputs import parse_ids, read_text
from mcu_gen.text.pieces import Utterance

__all__ = ["Frontend", "Utterance", "parse_ids", "read_text"]
