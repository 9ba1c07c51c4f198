"""Which prefixes a build can have."""

import re

from mcu_gen.errors import McuGenError

_FORM = re.compile(r"[a-z][a-z0-9]*(_[a-z0-9]+)*")
_LONGEST = 24
# With these, P.h, P_t, P_init or another of the build's names would already be taken.
_TAKEN = re.compile(
    r"""
    (app|board|machine|pie|port|support)(_.*)?                    # by the firmware
    | tts_(app|board|core|engine|jobs|kernels|layers?|model|phrases?|ring|wire).*  # by a tts build
    | assert|atomic|clock|complex|ctype|dev|double|errno|error|features|float|id|inttypes|key
    | limits|locale|malloc|math|memory|mode|off|pid|ptrdiff|signal|s?size|strings?|timer?|unistd
    | std(arg|bool|def|int|io|lib)|u?int(\d+|ptr|max)|wchar        # by the C library
    | adc|arduino|dma|esp|gpio|i2c|i2s|mutex|pico|pio|pll|pwm|queue|rtc|runtime|sdkconfig|sem|sleep
    | spi|system|uart|watchdog                                     # by the SDKs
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
    if _TAKEN.fullmatch(prefix):
        raise McuGenError(
            f"{prefix!r} cannot be a prefix: its names are taken. Try my_{prefix.split('_')[-1]}."
        )
