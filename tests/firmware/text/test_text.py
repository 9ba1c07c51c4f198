"""A build's reader gives the host's speech, within its flash, time and stack."""

import functools
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
import soundfile
from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile
from hypothesis import given
from hypothesis import strategies as st

import mcu_gen
from mcu_gen.emit.phrases import c_string
from mcu_gen.emit.text import largest_reader, smallest_text
from mcu_gen.errors import McuGenError
from mcu_gen.harness.reading import wrong_texts
from mcu_gen.targets import cores
from mcu_gen.text import Frontend
from mcu_gen.toolchains.cross import compile_objects, link_image
from mcu_gen.toolchains.host import compile_host
from mcu_gen.toolchains.qemu import run_image
from stack_bound import OBJDUMP, stack_bound
from text_rig import built, compiled, emit, host_pieces, library, read_on_core, write_phrases
from text_voices import config, frontend
from tools import ROOT, STRICT, examples, require, require_emulator

HERE = Path(__file__).parent
KIB = 1024
OWN = {"Ada": "/ˈeɪdə/", "new york": "the big apple", "celsius": "centigrade"}
ANNOUNCEMENTS = (ROOT / "scripts/announcements.txt").read_text("utf-8")
SCRAPS = [
    *[" "] * 6,
    *["\n", "\r\n", "\n\n", "\n- ", ". ", ", ", "! ", " (", ") ", '"', "'s", "-", " [pause 20ms] "],
    *[
        "the",
        "and",
        "Close",
        "Dr.",
        "Ada",
        "New York",
        "café",
        "🔔",
        "7:05",
        "21.5°C",
        "$4",
        "1850",
    ],
    *["a long run of words with no stop in it " * 4, "w" * 40, "1,777,777,777"],
]
APPLIANCE = [
    "Ready.",
    "Preheating to {number}°C.",
    "{number} hour(s) and {number} minute(s) remaining.",
    "Dinner will be ready at {time12}.",
    "Fan at {number} RPM.",
    "Carbon dioxide is {number}.",
    "That will be ${number}.",
    "That will be £{number}.",
    "Service is due on {date}.",
    "Service is due on January {number}.",
    "You are on the {ordinal} floor.",
    "You are on the {number}th floor.",
    "Smoke detected in the {kitchen|garage|main bedroom}.",
    "Today is {weekday}.",
    "Your PIN is {digits}.",
    "Error code E{number}.",
    "My address is {number}.{number}.{number}.{number}.",
    "Your blood pressure is {number}/{number}.",
    "Fire! [pause 300ms] Leave the building now.",
]


@functools.cache
def reader_with_own_words(voice="nano"):
    return Frontend(config(voice), pronunciations=OWN)


def host_ids(reader, text):
    return [bytes(each.ids) for each in reader.utterances(text) if each.ids]


@pytest.fixture(scope="module")
def board(tmp_path_factory):
    return functools.cache(
        lambda voice: built(
            tmp_path_factory.mktemp(voice), reader_with_own_words(voice), size="all"
        )
    )


@pytest.mark.parametrize("voice", ["nano", "en-us"])
@given(scraps=st.lists(st.sampled_from(SCRAPS), max_size=30))
def test_any_plain_text_gets_the_hosts_ids_and_pauses(board, voice, scraps):
    text, reader = "".join(["Go ", *scraps]), reader_with_own_words(voice)
    assert board(voice).text_ids(text.encode()) == host_ids(reader, text)
    pauses = [pause_ms for pause_ms, _ in board(voice).text(text.encode())]
    assert pauses == [0, *(each.pause_ms for each in reader.utterances(text))]


def test_the_checks_catch_a_reader_with_other_words(tmp_path):
    checks = compiled(tmp_path, reader_with_own_words(), size="all").record["checks"]
    without = library(tmp_path, frontend(), compiled(tmp_path, frontend(), size="all"))
    assert wrong_texts(without, "tts", checks)[-1] == "Ada, new york, celsius"


def test_a_size_too_small_names_the_smallest(tmp_path):
    with pytest.raises(McuGenError, match=r"smallest that works is --text \d+") as refusal:
        compiled(tmp_path, frontend(), size=10 * KIB)
    smallest = int(re.findall(r"\d+", str(refusal.value))[-1])
    assert compiled(tmp_path, frontend(), size=smallest).reader_bytes == smallest
    with pytest.raises(McuGenError, match="does not fit"):
        compiled(tmp_path, frontend(), size=smallest - 1)


@pytest.mark.parametrize("core", [cores.M0PLUS, cores.RV32IMC, cores.LX6], ids=lambda c: c.name)
def test_320k_holds_the_whole_reader_where_code_is_largest(core):
    assert largest_reader(frontend("en-us"), 320 * KIB, [], core)[0] == "all"


def test_a_small_reader_says_its_phrases_as_the_host_does(tmp_path):
    text = "Worcestershire quinoa is too close, at {number} kPa."
    size = smallest_text(frontend(), [], cores.M4) + 12 * KIB
    said = built(tmp_path, frontend(), [text], size).phrase(0, [("decimal", 8, 0)])
    assert said == host_pieces(frontend().pieces(text.replace("{number}", "8"), print))


def test_other_languages_have_no_reader(tmp_path):
    with pytest.raises(McuGenError, match="only English"):
        compiled(tmp_path, frontend("vi"), size="all")


def test_a_call_in_a_build_with_no_reader_names_the_option(tmp_path):
    _, flags = emit(tmp_path, frontend(), compiled(tmp_path, frontend()))
    (tmp_path / "main.c").write_text(
        '#include "tts_text.h"\nint main(void) { return tts_say(0, "Hi", 0); }'
    )
    with pytest.raises(McuGenError, match="built with --text all"):
        compile_host([tmp_path / "main.c"], tmp_path / "main", flags=flags)


def test_the_default_is_all_for_the_host_and_none_for_a_bare_core(small_build):
    host, bare = small_build(), small_build("cortex-m4")
    assert (host.manifest.text["lexicon"], bare.manifest.text) == ("all", None)
    assert "Apache License" in (host.src / "tts_text_notices.txt").read_text("utf-8")
    assert not list(bare.src.glob("tts_reader*"))


def test_the_documented_example_speaks_as_say_does(small_build, tmp_path):
    [example] = examples("docs/board-text.md", "c")
    (tmp_path / "example.h").write_text(example, "utf-8")
    build = small_build()
    sources = [HERE / "speak_example.c", *build.sources]
    program = compile_host(sources, tmp_path / "speak", includes=[tmp_path, build.src])
    subprocess.run([program, tmp_path / "pcm"], check=True)
    wav = mcu_gen.say(re.findall(r'tts, "(.*)"', example)[0], build, out=tmp_path / "a.wav").path
    assert (tmp_path / "pcm").read_bytes() == soundfile.read(wav, dtype="int16")[0].tobytes()


@pytest.mark.emulator
def test_any_bytes_are_safe_under_sanitizers(tmp_path):
    require("clang-22")
    reader = reader_with_own_words("en-us")
    sources, flags = emit(tmp_path, reader, compiled(tmp_path, reader, size="all"))
    checks = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
    program = tmp_path / "fuzz"
    subprocess.run(
        ["clang-22", *flags, *checks, *sources, HERE / "text_fuzzer.c", "-o", program], check=True
    )
    assert int(subprocess.check_output([program, "200"])) > 200


@pytest.mark.emulator
@pytest.mark.parametrize(
    "core", [cores.M0PLUS, cores.RV32IMC, cores.LX6], ids=lambda core: core.name
)
def test_each_instruction_set_reads_as_the_host_does_within_its_flash(tmp_path, core):
    require_emulator(core)
    reader = reader_with_own_words("en-us")
    text, words = compiled(tmp_path, reader, size="all", core=core), "".join(SCRAPS)
    [(utterances, _, _)] = read_on_core(tmp_path, reader, text, core, [words.encode()])
    assert utterances == host_ids(reader, words)
    assert flash_bytes([tmp_path / "read.elf"]) - len(words) <= text.reader_bytes + 2 * KIB


@pytest.mark.emulator
def test_instructions_on_the_cortex_m4(tmp_path):
    require_emulator(cores.M4, "gcc")
    hostile = [
        " ",
        "\n",
        "a\n",
        "!",
        "(",
        "7",
        "1,",
        "w",
        "a-",
        "a.b/",
        "🔔",
        "$777,777,777.77 ",
        "and so ",
    ]
    texts = [
        ANNOUNCEMENTS,
        *((each * (size // len(each))) for each in hostile for size in (1000, 2000)),
    ]
    text = compiled(tmp_path, frontend(), size="all")
    read = read_on_core(tmp_path, frontend(), text, cores.M4, [t.encode() for t in texts], "gcc")
    totals = [total for _, total, _ in read]
    assert totals[0] / len(ANNOUNCEMENTS.split()) < 25_000
    assert max(twice / once for once, twice in zip(totals[1::2], totals[2::2], strict=True)) < 2.5
    assert [
        text[:20] for text, (_, _, step) in zip(texts, read, strict=True) if step > 55_000
    ] == []


def flash_bytes(objects):
    """Code and constants, less the unwinding tables that a linker drops."""
    total = 0
    for path in objects:
        with path.open("rb") as file:
            sections = [
                s for s in ELFFile(file).iter_sections() if s["sh_flags"] & SH_FLAGS.SHF_ALLOC
            ]
            total += sum(
                s["sh_size"] for s in sections if re.match(r"\.(text|rodata|literal)", s.name)
            )
    return total


@pytest.mark.emulator
@pytest.mark.parametrize(
    ("size", "limit"), [("all", 320 * KIB), ("40K", 40 * KIB), ("none", 16 * KIB)]
)
def test_flash_and_ram_on_the_cortex_m4(small_build, tmp_path, size, limit):
    require("arm-none-eabi-gcc")
    options = {"text": size} if size != "none" else {"phrases": write_phrases(tmp_path, APPLIANCE)}
    bare, build = small_build("cortex-m4"), small_build("cortex-m4", **options)
    added = [path for path in build.sources if not (bare.src / path.name).exists()]
    flags = ["-O2", *STRICT]
    used = flash_bytes(compile_objects(cores.M4, added, tmp_path, compiler="gcc", flags=flags))
    allowed = build.manifest.estimates["flash_bytes"] - bare.manifest.estimates["flash_bytes"]
    assert used <= min(allowed, limit)
    assert build.manifest.arena_bytes - bare.manifest.arena_bytes <= 2 * KIB


@pytest.mark.emulator
def test_a_core_speaks_the_wav_of_say_within_the_stack(small_build, tmp_path):
    require_emulator(cores.M4, "gcc")
    require(OBJDUMP)
    build, text = (
        small_build("cortex-m4", text="all"),
        "[pause 5ms] Hi 🔔🔔.\n\nGo [pause 31ms] on. [pause 9ms]",
    )
    (tmp_path / "text.h").write_text(f"#define TEXT {c_string(text.encode())}\n")
    sources, includes = [*build.sources, HERE / "say_text.c"], [build.src, tmp_path]
    image = link_image(cores.M4, sources, tmp_path / "say.elf", compiler="gcc", includes=includes)
    output = run_image(cores.M4, image)
    expected, _ = soundfile.read(
        mcu_gen.say(text, build, out=tmp_path / "a.wav").path, dtype="int16"
    )
    assert np.array_equal(np.frombuffer(output[:-1], "<i2"), expected)
    assert output[-1] == 2
    assert stack_bound(image, ["tts_read"]) <= build.manifest.estimates["stack_bytes"]
