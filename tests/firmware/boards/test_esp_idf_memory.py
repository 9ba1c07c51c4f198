"""The RAM of the ESP-IDF firmware, which cannot be linked without Espressif's compiler."""

import re

import pytest
from elftools.elf.elffile import ELFFile

from mcu_gen.targets import TARGETS
from mcu_gen.toolchains.cross import compile_objects

CHIPS = ["esp32", "esp32s3", "esp32c3"]
UART_FIFO_BYTES = 128
UART_DRIVER_BYTES = 512  # its copy of the FIFO, a word for each byte
CONTROL_BYTES = 4096  # an allowance for the control blocks of ESP-IDF's drivers and tasks

# The three chips lay structures out alike. The statics are those of audio.c and main.c.
SIZES = """
#include "port_audio.h"
#include "port_memory.h"
char arena[TTS_ARENA_BYTES], application[sizeof(tts_app_t) - TTS_ARENA_BYTES];
char statics[sizeof(tts_i2s_stream_t) + 4 * TTS_I2S_FRAMES + 64];
char dma[TTS_PORT_DMA_BYTES], audio_stack[TTS_PORT_AUDIO_STACK_BYTES];
char receive[TTS_PORT_RECEIVE_BYTES], usb_send[TTS_PORT_USB_SEND_BYTES];
char longest_line[TTS_WIRE_INPUT_BYTES];
"""


def sizes(build, folder):
    source = folder / "sizes.c"
    source.write_text(SIZES)
    includes = [build.src, build.path / "firmware" / "main"]
    [path] = compile_objects(TARGETS["esp32c3"].core, [source], folder, includes=includes)
    with path.open("rb") as file:
        symbols = ELFFile(file).get_section_by_name(".symtab").iter_symbols()
        return {symbol.name.rpartition(".")[2]: symbol["st_size"] for symbol in symbols}


@pytest.mark.parametrize("chip", CHIPS)
def test_the_esp_idf_firmware_fits_64_kib(starter_build, tmp_path, chip):
    build = starter_build(chip)
    size = sizes(build, tmp_path)
    defaults = (build.path / "firmware" / "sdkconfig.defaults").read_text("utf-8")
    main_stack = int(re.search(r"MAIN_TASK_STACK_SIZE=(\d+)", defaults)[1])
    usb = 0 if chip == "esp32" else size["receive"] + size["usb_send"]
    parts = [
        size["arena"],
        size["application"],
        size["dma"] + size["statics"],
        size["receive"] + UART_DRIVER_BYTES + usb,
        main_stack + size["audio_stack"],
        CONTROL_BYTES,
    ]
    assert sum(parts) <= 64 * 1024
    assert size["receive"] - UART_FIFO_BYTES >= size["longest_line"]
    assert main_stack >= build.manifest.estimates["stack_bytes"] + 3000  # READ, and ESP-IDF
