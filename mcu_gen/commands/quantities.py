"""For `build`: sizes and sample rates, as people write them."""

import re

from mcu_gen.compiler.resampling import RATES
from mcu_gen.emit.text import TextSize
from mcu_gen.errors import McuGenError

_NUMBER = r"(\d{1,12}(?:\.\d{1,6})?) ?"
_KIB = 1024


def parse_ram(given: int | str | None) -> int | None:
    """Return the bytes of `--ram`."""
    return None if given is None else _size("--ram", given)


def parse_flash(given: int | str | None) -> int | None:
    """Return the bytes of `--flash`."""
    if given is None:
        return None
    size = _size("--flash", given)
    if size < _KIB:  # a forgotten K, which the compressor would take a long search to refuse
        raise McuGenError(f"--flash {given} is {size} bytes. For KiB, add a K, as in 256K.")
    return size


def parse_text_size(given: int | str | None) -> TextSize | None:
    """Return `--text` as "all", "none" or bytes."""
    if given is None:
        return None
    word = str(given).strip().lower()
    if word in ("all", "none"):
        return "all" if word == "all" else "none"
    if (size := _bytes(word)) is None:
        raise McuGenError(
            f"--text takes all, none or a size such as 64K, not {given!r}. It is the flash for "
            "reading text; to compile sentences in, use --phrases."
        )
    return size or "none"


def parse_rate(given: int | str | None, own: int) -> int:
    """Return `--rate` in Hz, for a voice whose own rate is `own`."""
    if given is None:
        return own
    match = re.fullmatch(rf"{_NUMBER}(k?)(?:hz)?", str(given).strip().lower())
    hertz = round(float(match[1]) * (1000 if match[2] else 1), 3) if match else 0
    if hertz not in (own, *RATES):
        raise McuGenError(f"--rate takes one of {', '.join(map(str, RATES))} Hz, not {given!r}.")
    return int(hertz)


def _size(option: str, given: int | str) -> int:
    if (size := _bytes(str(given).strip().lower())) is None:
        raise McuGenError(
            f"{option} {given!r} is not a size. Give bytes, or KiB or MiB as in 20K or 1M."
        )
    return size


def _bytes(word: str) -> int | None:
    if re.fullmatch("0x[0-9a-f]{1,10}", word):  # as in a linker script
        return int(word, 16)
    match = re.fullmatch(rf"{_NUMBER}(?:([km])i?)?b?", word)
    return int(float(match[1]) * _KIB ** " km".index(match[2] or " ")) if match else None
