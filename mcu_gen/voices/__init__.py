"""Reads voices."""

from mcu_gen.voices.catalogue import NAMES
from mcu_gen.voices.config_types import Config
from mcu_gen.voices.load import load_voice, voice_config
from mcu_gen.voices.stored import voice_files
from mcu_gen.voices.voice import Tensors, Voice

__all__ = ["NAMES", "Config", "Tensors", "Voice", "load_voice", "voice_config", "voice_files"]
