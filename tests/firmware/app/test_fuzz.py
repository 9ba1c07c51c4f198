"""For a long run: MCU_GEN_FUZZ_SECONDS=600 pytest -s tests/firmware/app/test_fuzz.py"""

import subprocess
from pathlib import Path

import pytest

from tools import STRICT, fuzz, require

HELLO = b"\x04\x01\x01"
SPEAK = b"\x04\x0e\x03%c\x64\0\x64\0\1\0\0\0\1\2\3\4"
PRIORITY = b"\x04\x03\x09\1\1"
CHIME = b"\x04\x0a\x0a\0\x64\0\x64\0\1\0\0\0"
PIECE = b"\x04\xfb\x02" + b"a" * 250
SAY = b"\x04\x0c\x0b\0\x64\0\x64\0\1\0\0\0Hi"
READ = b"\x04\x33\x0c" + b"a" * 50
SEEDS = [
    HELLO + SPEAK % 0 + b"\x08\x27" + b"\x06\xff" * 3 + b"\x04\x01\x07",
    HELLO + SPEAK % 1 + b"\x04\x01\x07" * 4,
    HELLO + SPEAK % 0 + b"\x08\x27\x06\xff" + PRIORITY + SPEAK % 0 + CHIME + b"\x08\x27",
    b"\x00\x2brepeat 1 2 3\npriority 2 chime\npriority 9 tone\n",
    HELLO + PIECE * 3 + SAY + b"\x08\x27" + PIECE * 3 + READ + PIECE * 4 + SAY + PIECE * 4 + READ,
    (b"\x00\xcfsay " + b"a" * 203) * 4 + b"\x00\x0b\nsay Hello\n",
    b"\x00\x1ehello\ntone\n1 2 3 4\r\nstop\n",
]


@pytest.mark.emulator
def test_no_serial_input_upsets_the_sanitizers(starter_build, tmp_path):
    require("clang-22")
    build = starter_build("host")
    app = build.path / "firmware"
    (tmp_path / "corpus").mkdir()
    for index, seed in enumerate(SEEDS):
        (tmp_path / "corpus" / str(index)).write_bytes(seed)
    sources = [Path(__file__).parent / "serial_fuzzer.c", *app.glob("*.c")]
    flags = [
        *STRICT,
        "-O1",
        "-g",
        "-fsanitize=fuzzer,address,undefined",
        "-fno-sanitize-recover=all",
    ]
    subprocess.run(
        ["clang-22", *flags, f"-I{app}", f"-I{build.src}", *sources], cwd=tmp_path, check=True
    )
    assert fuzz(tmp_path, 10_000, "-max_len=2048", "-timeout=20", "corpus") == 0
