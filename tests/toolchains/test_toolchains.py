"""The compilers, and the emulated machines that run their output."""

import ctypes
import shlex
import struct
import subprocess
import sys

import pytest
from elftools.elf.elffile import ELFFile

from mcu_gen.errors import McuGenError
from mcu_gen.targets import cores
from mcu_gen.toolchains import elf, programs
from mcu_gen.toolchains.cross import compile_objects, link_image, required_programs
from mcu_gen.toolchains.host import compile_host
from mcu_gen.toolchains.qemu import describe_emulation, qemu_command, run_image
from tools import require_emulator

CORES = [core for core in vars(cores).values() if isinstance(core, cores.Core) and core.machine]
FAMILIES = [cores.M0PLUS, cores.M4, cores.RV32IMC, cores.LX6]
LEVELS = ["-O0 -fno-omit-frame-pointer", "-O1", "-O2", "-O3", "-Os"]

PRELUDE = r"""
#include <string.h>
#include "machine.h"

static void put(uint32_t word) {
    for (int shift = 0; shift < 32; shift += 8)
        machine_put((uint8_t)(word >> shift));
}
"""

# Two instructions a turn.
SPIN = r"""
static __attribute__((noinline)) uint32_t spin(uint32_t turns) {
    uint32_t start = machine_instructions();
#ifdef __arm__
    __asm__ volatile(".syntax unified\n1: subs %0, #1\n bne 1b" : "+l"(turns)::"cc");
#else
    __asm__ volatile("1: addi %0, %0, -1\n bnez %0, 1b" : "+r"(turns));
#endif
    return machine_instructions() - start;
}
"""

ARITHMETIC = r"""
volatile int32_t operands[] = {-123456789, 987654321, INT32_MIN, INT32_MAX, -1, 7, 65536};

static void put_long(int64_t value) {
    put((uint32_t)value), put((uint32_t)(value >> 32));
}

/* Deep enough to spill Xtensa's register windows. */
static __attribute__((noinline)) uint32_t fibonacci(int n) {
    return n < 2 ? 1 : fibonacci(n - 1) + fibonacci(n - 2);
}

static void arithmetic(void) {
    put(fibonacci(operands[5] * 3));
    for (int i = 0; i < 7; i++)
        for (int j = 0; j < 7; j++) {
            int32_t a = operands[i], b = operands[j];
            int64_t product = (int64_t)a * b;
            put_long(product);
            put_long((int64_t)((uint64_t)(uint32_t)a * (uint32_t)b));
            put_long((product >> (b & 63)) ^ (int64_t)((uint64_t)product << (a & 63)));
            put_long((int64_t)((uint64_t)product >> (b & 63)));
            put_long((product + 5) / operands[6 - j] + (product + 5) % operands[6 - i]);
            put((uint32_t)(a / (b == -1 ? 3 : b)) + (uint32_t)a % (uint32_t)b);
        }
}

/* Every alignment, overlap and short length. */
static void memory(void) {
    static uint8_t bytes[128];
    for (size_t length = 0; length < 40; length++) {
        uint32_t hash = 0;
        for (int to = 0; to < 8; to++)
            for (int from = 0; from < 8; from++) {
                for (int i = 0; i < 128; i++)
                    bytes[i] = (uint8_t)(i * 7 + 1);
                memmove(bytes + to, bytes + from, length);
                memcpy(bytes + 64 + to, bytes + from, length);
                hash += memcmp(bytes + 64 + from, bytes + to, length) < 0;
                memset(bytes + 12 + from, -to, length / 2);
                for (int i = 0; i < 128; i++)
                    hash = hash * 31 + bytes[i];
            }
        put(hash);
    }
}
"""


def write(path, text):
    path.write_text(text, "utf-8")
    return path


@pytest.fixture
def folder(tmp_path):
    """Every tool must take a path like this."""
    (path := tmp_path / "my voice, é").mkdir()
    return path


def emulate(core, folder, body, definitions="", compiler=None, flags="-O2"):
    """Return the words that a program with this main puts."""
    compiler = compiler or core.compilers[-1].name
    require_emulator(core, compiler)
    main = f"int main(void) {{ machine_init(); {body}; return 0; }}"
    source = write(folder / "a b.c", PRELUDE + definitions + main)
    image = link_image(core, [source], folder / "a b.elf", compiler=compiler, flags=flags.split())
    return [word for (word,) in struct.iter_unpack("<I", run_image(core, image))]


def name(value):
    return getattr(value, "name", None)


@pytest.fixture(scope="module")
def host_words(tmp_path_factory):
    folder = tmp_path_factory.mktemp("host")
    prelude = "#include <stdint.h>\n#include <stdio.h>\n#include <string.h>\n"
    put = 'static void put(uint32_t word) { printf("%lu ", (unsigned long)word); }'
    main = "int main(void) { arithmetic(); memory(); return 0; }"
    source = write(folder / "host.c", prelude + put + ARITHMETIC + main)
    return [int(word) for word in programs.run([compile_host([source], folder / "host")]).split()]


def test_a_library_compiles_with_nothing_on_path(folder, monkeypatch):
    monkeypatch.delenv("CC", raising=False)
    monkeypatch.setenv("PATH", "")
    write(folder / "step.h", "#define STEP 2\n")
    source = write(folder / "a b.c", "#include <step.h>\nint add(int x) { return x + STEP; }")
    library = compile_host([source], folder / "a b", shared=True, includes=[folder])
    assert ctypes.CDLL(str(library)).add(40) == 42


@pytest.mark.parametrize(
    ("platform", "target", "suffix", "export"),
    [
        ("win32", "x86_64-windows-gnu", ".dll", b"\0add_two\0"),
        ("darwin", "aarch64-macos", ".dylib", b"_add_two\0"),
    ],
)
def test_libraries_of_other_systems(folder, monkeypatch, platform, target, suffix, export):
    compiler = [*programs.zig_cc(), "-target", target, "-nostdlib"]
    monkeypatch.setattr("mcu_gen.toolchains.host.host_compiler", lambda: compiler)
    source = write(
        folder / "a.c",
        "int add_two(int x) { return x + 2; }\nint DllMainCRTStartup(void) { return 1; }",
    )
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        library = compile_host([source], folder / "a", shared=True)
    assert library.suffix == suffix
    assert export in library.read_bytes()


def test_cc_may_hold_arguments(folder, monkeypatch):
    monkeypatch.setenv("CC", shlex.join([*programs.zig_cc(), "-DSTATUS=(3 + 4)"]))
    program = compile_host(
        [write(folder / "a.c", "int main(void) { return STATUS; }")], folder / "a"
    )
    assert subprocess.run([program]).returncode == 7


@pytest.mark.parametrize("setting", ["no-such-compiler -O2", "'cc"])
def test_a_bad_cc_is_named(folder, monkeypatch, setting):
    monkeypatch.setenv("CC", setting)
    with pytest.raises(McuGenError, match=r"^CC .*[Uu]nset"):
        compile_host([folder / "a.c"], folder / "a")


def test_a_failed_compile_shows_its_first_errors(folder):
    warnings = "".join(f"#warning early {index}\n" for index in range(20))
    errors = "".join(f"int f{index}(void) {{ return missing{index}; }}\n" for index in range(15))
    with pytest.raises(McuGenError, match="missing0") as caught:
        compile_host([write(folder / "a.c", warnings + errors)], folder / "a")
    assert len(str(caught.value).splitlines()) < 15


def test_a_missing_program_comes_with_its_install_line(folder, monkeypatch):
    assert {
        name
        for core in CORES
        for compiler in core.compilers
        for name in required_programs(core, compiler.name)
    } == set(programs.INSTALL)
    monkeypatch.setenv("PATH", "")
    with pytest.raises(McuGenError, match="apt install qemu-system-arm"):
        qemu_command(cores.M4, folder / "a.elf")


def test_only_modelled_kernels_are_labelled_so():
    assert describe_emulation(cores.LX7, "pie") == "emulated on an instruction model"
    assert describe_emulation(cores.LX7, "mac16") == "emulated"


def test_impossible_pairs_are_refused(folder):
    with pytest.raises(McuGenError, match="Use clang"):
        link_image(cores.LX6, [], folder / "a.elf", compiler="zig")
    with pytest.raises(McuGenError, match="no emulator"):
        link_image(cores.HOST, [], folder / "a.elf")


def test_pip_alone_links_for_a_board(folder, monkeypatch):
    monkeypatch.setenv("PATH", "")
    script = write(folder / "a b.ld", "ENTRY(reset) SECTIONS { .text 0x08000000 : { *(.text*) } }")
    source = write(
        folder / "a.c", "#include <string.h>\nvoid reset(char *to, int n) { memset(to, 1, n); }"
    )
    image = link_image(cores.M4, [source], folder / "a.elf", linker_script=script)
    with image.open("rb") as file:
        assert ELFFile(file)["e_entry"] >> 12 == 0x08000
    assert "reset" in elf.function_names(image)
    assert "machine_start" not in elf.function_names(image)


def test_section_sizes(folder):
    text = "const char table[1000] = {1}; char set[30] = {1}; char clear[7]; void nothing(void) {}"
    objects = compile_objects(cores.M4, [write(folder / "a.c", text)], folder)
    assert elf.section_sizes(objects) == elf.Sizes(code=2, constants=1000, data=30, bss=7)


@pytest.mark.emulator
@pytest.mark.parametrize("core", CORES, ids=name)
def test_every_core_computes_and_counts(core, folder, host_words):
    body = "for (int i = 1; i < 9; i++) put(spin(i)); put(spin(10000001)); arithmetic(); memory()"
    words = emulate(core, folder, body, SPIN + ARITHMETIC)
    assert [count - words[0] for count in words[:9]] == [*range(0, 16, 2), 20_000_000]
    assert words[9:] == host_words


@pytest.mark.emulator
@pytest.mark.parametrize("flags", LEVELS)
@pytest.mark.parametrize(
    ("core", "compiler"),
    [(cores.M0PLUS, "zig"), (cores.M4, "gcc"), (cores.RV32IMC, "zig"), (cores.LX6, "clang")],
    ids=name,
)
def test_every_level_gives_the_hosts_results(core, compiler, flags, folder, host_words):
    assert (
        emulate(core, folder, "arithmetic(); memory()", ARITHMETIC, compiler, flags) == host_words
    )


@pytest.mark.emulator
@pytest.mark.parametrize("core", CORES, ids=name)
def test_a_large_voice_fits(core, folder):
    # Assembly makes the table without the compiler reading 16 MB.
    definitions = r"""
        __asm__(".pushsection .rodata\n.global weights\n"
                "weights: .byte 3\n.space 16000000\n.byte 5\n.popsection");
        extern const volatile uint8_t weights[];
        volatile uint8_t arena[3 << 20];
    """
    body = "arena[sizeof arena - 1] = weights[16000001]; put(weights[0] + arena[sizeof arena - 1])"
    assert emulate(core, folder, body, definitions) == [8]


@pytest.mark.emulator
@pytest.mark.parametrize("core", FAMILIES, ids=name)
def test_a_status_or_a_fault_is_an_error(core, folder):
    with pytest.raises(McuGenError, match=r"status 3 .*: oops"):
        emulate(core, folder, "put(0x73706f6f); return 3")
    illegal = '".byte 0, 0, 0, 0"' if core in (cores.RV32IMC, cores.LX6) else '"udf #0"'
    with pytest.raises(McuGenError, match=r"fault 0x\w{8} at 0x\w{8}"):
        emulate(core, folder, f"__asm__ volatile({illegal})")


@pytest.mark.emulator
def test_a_program_that_hangs_is_stopped(folder):
    require_emulator(cores.M4, "gcc")
    source = write(folder / "a.c", "int main(void) { for (;;) {} }")
    image = link_image(cores.M4, [source], folder / "a.elf", compiler="gcc")
    with pytest.raises(McuGenError, match="still running"):
        run_image(cores.M4, image, timeout=0.2)


@pytest.mark.emulator
def test_only_the_m0plus_faults_on_unaligned_access(folder):
    definitions = "uint32_t words[2] = {0x44332211, 0x55}; volatile int offset = 1;"
    body = "put(*(volatile uint32_t *)((char *)words + offset))"
    assert emulate(cores.M3, folder, body, definitions) == [0x55443322]
    with pytest.raises(McuGenError, match="fault 0x01000000"):
        emulate(cores.M0PLUS, folder, body, definitions)


@pytest.mark.emulator
def test_unrolled_mac16_code_sees_each_load(folder):
    body = r"""
        static int16_t values[68] __attribute__((aligned(4)));
        for (int i = 0; i < 68; i++) values[i] = (int16_t)(i - 2);
        int16_t *next = values;
        int32_t sum = 0;
        __asm__ volatile("wsr %0, acclo\n .rept 32\n ldinc m0, %1\n rsr a8, m0\n"
                         "mula.da.ll m0, a8\n mula.da.hh m0, a8\n .endr\n rsr %0, acclo"
                         : "+r"(sum), "+r"(next)::"a8", "memory");
        put(sum)
    """
    assert emulate(cores.LX6, folder, body) == [sum(value**2 for value in range(64))]


@pytest.mark.emulator
def test_mulsh_counts_as_one_instruction_and_may_end_a_loop(folder):
    definitions = r"""
        static __attribute__((noinline)) void halve(uint32_t turns) {
            int32_t value = 1 << 30, quarter = 1 << 30, done = 0;
            uint32_t start = machine_instructions();
            __asm__ volatile("loop %2, 1f\n addi %1, %1, 1\n mulsh %0, %0, %3\n1:"
                             : "+&r"(value), "+&r"(done) : "r"(turns), "r"(quarter));
            put(machine_instructions() - start), put(value), put(done);
        }
    """
    once, *first, often, value, done = emulate(
        cores.LX6, folder, "halve(1); halve(11)", definitions
    )
    assert first == [1 << 28, 1]
    assert (often - once, value, done) == (20, 1 << 8, 11)
