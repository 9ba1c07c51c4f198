"""Compiles and links C for a microcontroller's core."""

import re
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from mcu_gen.errors import McuGenError
from mcu_gen.progress import waiting
from mcu_gen.resources import FIRMWARE
from mcu_gen.targets.cores import Core, CrossCompiler, Machine
from mcu_gen.toolchains import programs
from mcu_gen.toolchains.objects import compile_changed, compile_file
from mcu_gen.toolchains.qemu import machine_of

EMULATOR = FIRMWARE / "emulator"

# For Xtensa, `clang -c` misplaces literals and lld has no port.
_XTENSA_ASSEMBLER = "llvm-mc-22"
_XTENSA_LINKER = "xtensa-lx106-elf-ld"

# There is no C library, yet memcpy must stay a built-in, as it is in a user's project.
_WITHOUT_LIBC = {
    "gcc": ["-ffreestanding", "-fbuiltin"],
    "zig": ["-fhosted", "-fbuiltin", "-fomit-frame-pointer"],
    "clang": ["-nostdlibinc", "-fomit-frame-pointer"],
}


def find_compiler(core: Core, name: str | None = None) -> CrossCompiler:
    """Return the core's compiler called `name`, or its default one."""
    machine_of(core)
    for compiler in core.compilers:
        if name in (None, compiler.name):
            return compiler
    choices = " or ".join(compiler.name for compiler in core.compilers)
    raise McuGenError(f"{name} does not compile for the {core.name}. Use {choices}.")


def describe_compiler(core: Core, name: str | None = None) -> str:
    """Return the compiler's name and version."""
    compiler = find_compiler(core, name)
    return f"{compiler.name} {programs.version(programs.find(compiler.program))}"


def required_programs(core: Core, compiler: str | None = None) -> list[str]:
    """Return the programs that it takes to build an image and run it."""
    chosen = find_compiler(core, compiler)
    helpers = [_XTENSA_ASSEMBLER, _XTENSA_LINKER] if chosen.name == "clang" else []
    return [chosen.program, *helpers, machine_of(core).program]


def compile_objects(
    core: Core,
    sources: Sequence[Path],
    folder: Path,
    *,
    compiler: str | None = None,
    flags: Sequence[str] = ("-O2",),
    includes: Sequence[Path] = (),
) -> list[Path]:
    """Compile C and assembly files into `folder`. Returns an object each; a .o is its own."""
    chosen = find_compiler(core, compiler)
    folders = [f"-I{path.absolute()}" for path in (*includes, EMULATOR, EMULATOR / "include")]
    options = [*_WITHOUT_LIBC[chosen.name], "-ffunction-sections", "-fdata-sections"]
    options += [*folders, *flags]
    folder.mkdir(parents=True, exist_ok=True)
    compile_one = _compile_for_xtensa if chosen.name == "clang" else compile_file
    return compile_changed([*_driver(chosen), *options], sources, folder, compile_one)


@waiting("Compiling")
def link_image(
    core: Core,
    sources: Sequence[Path],
    out: Path,
    *,
    compiler: str | None = None,
    flags: Sequence[str] = ("-O2",),
    includes: Sequence[Path] = (),
    linker_script: Path | None = None,
) -> Path:
    """Build `out`, an ELF image for the core's emulated machine, from C, assembly and objects.

    The functions of machine.h and string.h are included. With a `linker_script` the image is for
    a real board, and only those of string.h are.
    """
    machine = machine_of(core)
    support = [
        EMULATOR / name for name in ("memory.c", *(() if linker_script else machine.sources))
    ]
    support_flags = ["-O2", "-ffreestanding", "-fno-builtin", *machine.defines.split()]
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        objects = compile_objects(
            core, sources, folder, compiler=compiler, flags=flags, includes=includes
        )
        objects += compile_objects(
            core, support, folder / "support", compiler=compiler, flags=support_flags
        )
        script = linker_script or _write_script(machine, folder / "machine.ld")
        linker = _linker(find_compiler(core, compiler), objects, script)
        programs.run([*linker, "-T", script.absolute(), "-o", out.absolute()])
    return out


def _driver(compiler: CrossCompiler) -> list[str]:
    program = programs.zig_cc() if compiler.name == "zig" else [programs.find(compiler.program)]
    return [*program, *compiler.flags.split()]


def _compile_for_xtensa(command: list[str], source: Path, out: Path) -> None:
    assembly = out.with_suffix(".s")
    stage = ["-E", "-P"] if source.suffix == ".S" else ["-S"]
    programs.run([*command, *stage, source, "-o", assembly])
    assembler = [programs.find(_XTENSA_ASSEMBLER), "-triple=xtensa", "-mcpu=esp32", "-filetype=obj"]
    programs.run([*assembler, assembly, "-o", out])


def _linker(compiler: CrossCompiler, objects: list[Path], script: Path) -> programs.Command:
    if compiler.name == "clang":
        return [programs.find(_XTENSA_LINKER), "--no-relax", "--gc-sections", *objects]
    command: programs.Command = [*_driver(compiler), "-Wl,--gc-sections", *objects]
    if compiler.name == "gcc":
        return [*command, "-nostdlib", "-lgcc"]
    # zig overrides the script's ENTRY, and builds its arithmetic routines anew for each -O level.
    entries = re.findall(r"\bENTRY\s*\(\s*(\w+)", script.read_text("utf-8"))
    return [*command, *(f"-Wl,--entry={entry}" for entry in entries), "-O2"]


def _write_script(machine: Machine, path: Path) -> Path:
    memory = (
        "MEMORY {\n"
        f"    CODE : ORIGIN = {machine.code:#x}, LENGTH = 512K\n"
        f"    CONSTANTS : ORIGIN = {machine.constants:#x}, LENGTH = 16M\n"
        f"    RAM : ORIGIN = {machine.ram:#x}, LENGTH = 4M\n"
        "}\n"
    )
    path.write_text(memory + (EMULATOR / "sections.ld").read_text("utf-8"), "utf-8")
    return path
