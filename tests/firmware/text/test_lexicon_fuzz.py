"""The lexicon's C under sanitizers."""

from pathlib import Path

import pytest

import lexicon_rig
from mcu_gen.resources import FIRMWARE
from mcu_gen.text import lexicon
from tools import STRICT, fuzz, require, run

SEEDS = [
    "The LEDs of McDonald's well-to-do A-frame, (to use) a <@'s> WWWWWWWWWWWWWWWWW.",
    "Close the \U000f0000's to \U000f0000 CALL US A lot; batteries stopped baking" + "x" * 40,
]


@pytest.mark.emulator
def test_any_bytes_are_safe(tmp_path):
    require("clang-22")
    to = lexicon.forms(lexicon_rig.Reader().ids_at, "to", lexicon_rig.NANO)
    listed = {"\U000f0000": lexicon.listed_word("ˈAs", lexicon_rig.NANO), "b": to}
    arrays = {
        "tables": lexicon.tables(lexicon.SIZES[0]),
        "symbol_ids": lexicon.symbol_ids(lexicon_rig.NANO),
        "listed": lexicon.pack_listed(listed),
    }
    (tmp_path / "lexicon_data.h").write_text(
        "".join(
            f"static const uint8_t {name}[] = {{{','.join(map(str, data))}}};\n"
            for name, data in arrays.items()
        )
    )
    (tmp_path / "seeds").mkdir()
    for number, seed in enumerate(SEEDS):
        (tmp_path / "seeds" / str(number)).write_bytes(b"\xff" + seed.encode() + b" \xfe\xff")
    sources = [*lexicon_rig.sources(tmp_path), Path(__file__).with_name("lexicon_fuzzer.c")]
    flags = [*STRICT, "-O1", "-fsanitize=fuzzer,address,undefined", "-fno-sanitize-recover=all"]
    run("clang-22", *flags, "-I.", f"-I{FIRMWARE / 'text'}", *sources, cwd=tmp_path)
    assert fuzz(tmp_path, 10_000, "-max_len=160", "seeds") == 0
