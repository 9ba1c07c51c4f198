"""UF2 files, read back as a bootloader reads them."""

import struct

import pytest

from mcu_gen.host_tools.uf2 import to_uf2
from mcu_gen.targets import TARGETS


def blocks(file):
    """Each block's flags, address, payload size, number, count, family and data."""
    for start in range(0, len(file), 512):
        block = file[start : start + 512]
        assert (block[:8].hex(), block[508:].hex()) == ("5546320a57515d9e", "306fb10a")
        yield (*struct.unpack_from("<6I", block, 8), block[32:508])


@pytest.mark.parametrize(("size", "count"), [(1, 1), (256, 1), (257, 2), (5000, 20)])
def test_an_rp2040_gets_every_page_in_order(size, count):
    image = bytes(1 + index % 251 for index in range(size))
    read = list(blocks(to_uf2(image, TARGETS["pico"].uf2)))
    headers = [(0x2000, 0x10000000 + 256 * n, 256, n, count, 0xE48BFF56) for n in range(count)]
    assert [block[:6] for block in read] == headers
    assert b"".join(block[6][:256] for block in read) == image.ljust(256 * count, b"\0")


def test_an_rp2350_first_gets_a_block_that_it_ignores():
    dummy, page = blocks(to_uf2(b"image", TARGETS["pico2"].uf2))
    assert dummy[:6] == (0xA000, 0x10FFFF00, 256, 0, 2, 0xE48BFF57)
    assert dummy[6].rstrip(b"\0") == b"\xef" * 256 + bytes.fromhex("04e35799")
    assert page[:6] == (0x2000, 0x10000000, 256, 0, 1, 0xE48BFF59)
