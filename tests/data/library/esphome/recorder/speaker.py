"""A speaker for ESPHome's host platform, which writes what it plays to files."""

import esphome.codegen as cg
import esphome.config_validation as cv
from esphome.components import audio, speaker

# The audio component's C++ suits the host, but its set-up is for the ESP32 alone.
audio.CONFIG_SCHEMA, audio.AUTO_LOAD, audio.to_code = cv.Schema({}), [], None

Recorder = cg.esphome_ns.namespace("recorder").class_("Recorder", speaker.Speaker, cg.Component)
CONFIG_SCHEMA = cv.Schema(
    {cv.GenerateID(): cv.declare_id(Recorder), cv.Optional("sample_rate"): cv.int_}
)


async def to_code(config):
    await cg.register_component(cg.new_Pvariable(config["id"]), config)
