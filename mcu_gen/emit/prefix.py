"""Which prefixes a build can have."""

import re

from mcu_gen.errors import McuGenError
from mcu_gen.resources import FIRMWARE, TEMPLATES

_FORM = re.compile(r"[a-z][a-z0-9]*(_[a-z0-9]+)*")
_LONGEST = 24
# With these, P.h, P_t, P_init or another of the build's names would already be taken.
_TAKEN = re.compile(
    r"""
    (app|board|machine|pie|port|support)(_.*)?                    # by the firmware
    | assert|atomic|clock|complex|ctype|dev|double|errno|error|features|float|id|inttypes|key
    | limits|locale|malloc|math|memory|mode|off|pid|ptrdiff|signal|s?size|strings?|timer?|unistd
    | std(arg|bool|def|int|io|lib)|u?int(\d+|ptr|max)|wchar        # by the C library
    | adc|arduino|dma|esp|gpio|i2c|i2s|mutex|pico|pio|pll|pwm|queue|rtc|runtime|sdkconfig|sem|sleep
    | spi|system|uart|watchdog|channel_config_set|dac_continuous_.*|dma_channel|esp_err|esp_task_wdt
    | esp_timer_get|get_absolute|gpio_num|i2s_(chan|std)_.*|pin_size|pio_(gpio|program|sm)|queue_try
    | sm_config_set_.*|sock(len)?|stdio_usb|uart_config|u?int\d+x\d+   # by the SDKs
    | (mp|micropy)(_.*)?                                           # by MicroPython
    | aux|com\d|con|lpt\d|nul|prn                                  # by Windows, as file names
    """,
    re.VERBOSE,
)


def check_prefix(prefix: str) -> None:
    """Refuse a prefix that would not give valid, free names."""
    if len(prefix) > _LONGEST or not _FORM.fullmatch(prefix):
        raise McuGenError(
            f"{prefix!r} cannot be a prefix. Use up to {_LONGEST} lower-case letters, digits and "
            "single underscores, starting with a letter."
        )
    if _TAKEN.fullmatch(prefix) or _clashes_with_the_default(prefix):
        raise McuGenError(
            f"{prefix!r} cannot be a prefix: its names are taken. Try my_{prefix.split('_')[-1]}."
        )


def _clashes_with_the_default(prefix: str) -> bool:
    """Whether it gives a name that a `tts` build has too, such as tts_player_init."""
    if not prefix.startswith("tts_"):
        return False
    names: set[str] = set()
    for folder in (FIRMWARE, TEMPLATES):
        for path in folder.rglob("*"):
            if path.suffix in (".c", ".h", ".hpp", ".j2"):
                text = f"{path.name} {path.read_text('utf-8')}"
                names.update(re.findall(r"\btts(?:_\w+)?\b", text))
    return any(prefix + name.removeprefix("tts") in names for name in names)
