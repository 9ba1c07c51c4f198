"""UF2, the format in which a Pico's USB drive takes firmware."""

import struct
from dataclasses import dataclass

_PAGE_BYTES = 256
_BLOCK = struct.Struct("<8I476sI")
_MAGIC_START = (0x0A324655, 0x9E5D5157)
_MAGIC_END = 0x0AB16F30
_HAS_FAMILY = 0x2000
_HAS_EXTENSIONS = 0x8000

_ABSOLUTE_FAMILY = 0xE48BFF57
_IGNORE_BLOCK_EXTENSION = struct.pack("<I", 0x9957E304)


@dataclass(frozen=True)
class Uf2Family:
    """What a chip's bootloader needs to know about an image."""

    id: int
    address: int  # of the start of flash
    dummy_address: int | None = None  # of a first block that works around erratum RP2350-E10


def to_uf2(image: bytes, family: Uf2Family) -> bytes:
    """Return the UF2 file that writes `image` at the start of flash."""
    starts = range(0, len(image), _PAGE_BYTES)
    blocks = [
        _block(
            family.id,
            family.address + start,
            image[start : start + _PAGE_BYTES],
            number,
            len(starts),
        )
        for number, start in enumerate(starts)
    ]
    if family.dummy_address is not None:
        # Without it, an early RP2350 that has a partition table cannot take the download. It claims
        # to be one of two blocks, so that the bootloader does not restart after it.
        filler = b"\xef" * _PAGE_BYTES + _IGNORE_BLOCK_EXTENSION
        blocks.insert(0, _block(_ABSOLUTE_FAMILY, family.dummy_address, filler, 0, 2))
    return b"".join(blocks)


def _block(family: int, address: int, data: bytes, number: int, count: int) -> bytes:
    flags = _HAS_FAMILY | (_HAS_EXTENSIONS if len(data) > _PAGE_BYTES else 0)
    header = (*_MAGIC_START, flags, address, _PAGE_BYTES, number, count, family)
    return _BLOCK.pack(*header, data, _MAGIC_END)
