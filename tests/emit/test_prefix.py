"""`--prefix` renames every name in a build's C, so that no prefix can clash with one."""

import re

import pytest

from mcu_gen.emit.prefix import check_prefix
from mcu_gen.errors import McuGenError
from tools import ROOT

# The emulator's support code and the tests' own C are no part of a build.
FILES = sorted(
    path
    for folder in ("firmware", "templates")
    for path in (ROOT / folder).rglob("*")
    if re.search(r"\.[ch](\.j2)?$", path.name)
    if not path.is_relative_to(ROOT / "firmware" / "emulator")
    if "esphome" not in path.parts  # C++ in a namespace, which has the prefix
    if not path.name.startswith("stm32")  # the vendor's names for its registers
)
# Names that a language, an SDK or a linker script dictates.
GIVEN = re.compile(r"main|app_main|mem(cpy|set|move)|_[A-Z_]+|WIN32_LEAN_AND_MEAN|MP_[A-Z0-9_]+")


def declared(source):
    """The macros, assembler macros and file-scope names of clang-formatted C, in every #if."""
    source = re.sub(r"/\*.*?\*/|//[^\n]*|\{%.*?%\}|\{#.*?#\}", " ", source, flags=re.S)
    source = re.sub(r"\{\{ .*? \}\}", "", source)
    names = re.findall(r"(?:^[ \t]*# *define|\.macro) +(\w+)", source, re.M)
    source = re.sub(r"^[ \t]*#(?:.*\\\n)*.*", "", source, flags=re.M)
    source = re.sub(r'extern "C" \{|"(?:\\.|[^"\\\n])*"|\'(?:\\.|[^\'\\])\'', "", source)
    for body in re.findall(r"\benum\b[^{};()=]*\{([^{}]*)\}", source):
        names += re.findall(r"(?:^|,)\s*([A-Za-z_]\w*)", re.sub(r"\([^()]*\)", "", body))
    names += re.findall(r"\b(?:struct|enum|union) +(\w+) *\{", source)
    source = re.sub(r"\(\*(\w+)\)", r" \1", source)
    for innermost, mark in ((r"\{[^{}]*\}", "@"), (r"\([^()]*\)", "$"), (r"\[[^][]*\]", "")):
        while re.search(innermost, source):
            source = re.sub(innermost, mark, source)
    source = re.sub(r"=[^,;]*|\b(?:__attribute__|__asm__)\s*\$|\b[A-Z_]+ALIGNED\b", "", source)
    return names + re.findall(r"(?<!\benum )\b([A-Za-z_]\w*)\s*[$,;]", source)


def test_every_kind_of_declaration_is_found():
    source = """
#define MACRO(x) (x)
enum { FIRST = MACRO(1), SECOND };
typedef struct tag { int member; } type_t;
typedef void (*callback_t)(int argument);
static const int table[] = {1, 2}, other;
static int function(int argument) { int local = 0; return local; }
__asm__(".macro step\\n");
"""
    expected = "MACRO step FIRST SECOND tag type_t callback_t table other function"
    assert declared(source) == expected.split()


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.relative_to(ROOT).as_posix())
def test_no_name_is_bare(path):
    names = declared(path.read_text("utf-8"))
    assert [n for n in names if not re.match("tts_|TTS_", n) and not GIVEN.fullmatch(n)] == []


def colliding(bare, prefixed):
    """The prefixes that would turn one of the `prefixed` names into one of the `bare` ones."""
    for name in (name for name in bare if name.islower() or name.isupper()):
        default = "TTS" if name.isupper() else "tts"
        for cut in re.finditer("_(?=.)", name):
            if name[:4] not in ("tts_", "TTS_") and default + name[cut.start() :] in prefixed:
                yield name[: cut.start()].lower(), name


def is_refused(prefix):
    try:
        check_prefix(prefix)
    except McuGenError:
        return True
    return False


def test_no_accepted_prefix_turns_a_name_into_a_local_or_an_sdks():
    noise = r"/\*.*?\*/|//[^\n]*|\{%.*?%\}|\{#.*?#\}|\{\{.*?\}\}|(?:\.|->)\w+"
    sources = [re.sub(noise, " ", path.read_text("utf-8"), flags=re.S) for path in FILES]
    everything = " ".join(sources)
    # Bare types, functions and macros are the SDKs', and may meet any of our names.
    theirs = re.findall(r"\b(?:\w+_t\b|\w+(?=\()|[A-Z0-9_]+\b)", everything)
    found = set(colliding(theirs, set(re.findall(r"\w+", everything))))
    macros = set(re.findall(r"#define (\w+)", everything))
    for function in re.split(r"^\}", everything, flags=re.M):
        used = re.sub(r"^\w.*?\w+\(", "", function, flags=re.M)  # less the function's own name
        names = set(re.findall(r"\w+", used))
        found |= set(colliding(names, names | macros))
    assert ("pio_sm", "pio_sm_init") in found
    assert sorted(pair for pair in found if not is_refused(pair[0])) == []


def test_a_prefix_may_start_with_tts_unless_it_repeats_a_name_of_the_default():
    refused = ["tts_player", "tts_text", "tts_voice", "tts_model", "tts_app"]
    assert [p for p in [*refused, "tts_en", "tts_2", "tiles", "add"] if is_refused(p)] == refused
