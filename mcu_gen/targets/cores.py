"""Processor cores: their kernels, and how to compile for and emulate them."""

from dataclasses import dataclass, replace

from mcu_gen.targets import kernels
from mcu_gen.targets.kernels import Kernels


@dataclass(frozen=True)
class CrossCompiler:
    """One way to compile for a core."""

    name: str  # zig, gcc or clang
    program: str
    flags: str


@dataclass(frozen=True)
class Machine:
    """A QEMU machine that runs a core's instructions."""

    program: str
    options: str
    sources: tuple[str, ...]  # its start-up code and drivers, under firmware/emulator/
    code: int  # the address of 512 KiB for code
    constants: int  # of 16 MiB for constant data
    ram: int  # of 4 MiB for variables and the stack
    defines: str = ""  # for its sources
    modelled: Kernels | None = None  # whose instructions QEMU lacks, and a model in C runs


@dataclass(frozen=True)
class Core:
    """An instruction set. `cycles_per_instruction` is an assumption, used only for estimates."""

    name: str
    kernels: Kernels
    cycles_per_instruction: float
    compilers: tuple[CrossCompiler, ...] = ()  # the default comes first
    machine: Machine | None = None


def _mps(board: str, memory: tuple[int, int, int], uart: int, fpga: int, tick_ns: int) -> Machine:
    return Machine(
        "qemu-system-arm",
        f"-M {board} -semihosting -icount shift=7",
        ("cortex_m.c",),
        *memory,
        defines=f"-DUART_BASE={uart:#x} -DFPGA_BASE={fpga:#x} -DTICK_NS={tick_ns}",
    )


_AN385 = _mps("mps2-an385", (0, 0x21000000, 0x20000000), 0x40004000, 0x40028000, 40)
_AN386 = _mps("mps2-an386", (0, 0x21000000, 0x20000000), 0x40004000, 0x40028000, 40)
_AN500 = _mps("mps2-an500", (0, 0x60000000, 0x20000000), 0x40004000, 0x40028000, 40)
_AN505 = _mps("mps2-an505", (0x10000000, 0x80000000, 0x38000000), 0x40200000, 0x40302000, 50)
_AN547 = _mps("mps3-an547", (0, 0x60000000, 0x21000000), 0x49303000, 0x49302000, 50)
_VIRT = Machine(
    "qemu-system-riscv32",
    "-M virt -cpu rv32,a=false,f=false,d=false -bios none -icount shift=0",
    ("riscv.c",),
    *(0x80000000, 0x81000000, 0x80400000),
)
# Of QEMU's Xtensa cores, de233_fpu is the nearest to the ESP32's: it lacks only MULSH and MULUH.
_LX60 = Machine(
    "qemu-system-xtensa",
    "-M lx60 -cpu de233_fpu -semihosting",
    ("xtensa.c", "xtensa_start.S", "xtensa_multiply.S", "xtensa_arithmetic.c"),
    *(0x00100000, 0x01000000, 0x00400000),
)
_LX60_PIE = replace(_LX60, sources=(*_LX60.sources, "pie.c", "pie_entry.S"), modelled=kernels.PIE)


def _arm(cpu: str, fpu_features: str = "") -> tuple[CrossCompiler, ...]:
    zig_abi, gcc_abi = ("eabihf", "hard") if fpu_features else ("eabi", "soft")
    zig_cpu = cpu.replace("-", "_") + fpu_features
    return (
        CrossCompiler("zig", "zig", f"-target thumb-freestanding-{zig_abi} -mcpu={zig_cpu}"),
        CrossCompiler("gcc", "arm-none-eabi-gcc", f"-mthumb -mcpu={cpu} -mfloat-abi={gcc_abi}"),
    )


_RISCV = (
    CrossCompiler("zig", "zig", "-target riscv32-freestanding-none -mcpu=generic_rv32+m+c"),
    CrossCompiler("gcc", "riscv64-unknown-elf-gcc", "-march=rv32imc -mabi=ilp32"),
)
# clang refuses -mcpu=esp32, so its features are spelt out.
_ESP32_FEATURES = (
    "windowed density fp bool loop sext nsa mul16 mul32 mul32high div32 mac16 clamps minmax "
    "timers3 debug"
)
_ESP32_FLAGS = (f"-Xclang -target-feature -Xclang +{name}" for name in _ESP32_FEATURES.split())
_XTENSA = (CrossCompiler("clang", "clang-22", " ".join(["--target=xtensa", *_ESP32_FLAGS])),)
_XTENSA_PIE = (replace(_XTENSA[0], flags=f"{_XTENSA[0].flags} -DMACHINE_PIE"),)

HOST = Core("host", kernels.PORTABLE, 1.0)
LX6 = Core("xtensa-lx6", kernels.MAC16, 2.0, _XTENSA, _LX60)
LX7 = Core("xtensa-lx7", kernels.PIE, 2.0, _XTENSA_PIE, _LX60_PIE)
RV32IMC = Core("rv32imc", kernels.RV32, 1.3, _RISCV, _VIRT)
# QEMU's only Cortex-M0 machine has 16 KiB of RAM, so M0+ code runs on an M3.
M0PLUS = Core("cortex-m0plus", kernels.THUMB1, 1.5, _arm("cortex-m0plus"), _AN385)
M3 = Core("cortex-m3", kernels.THUMB2, 1.8, _arm("cortex-m3"), _AN385)
M4 = Core("cortex-m4", kernels.DSP, 1.5, _arm("cortex-m4", "+vfp4d16sp"), _AN386)
M7 = Core("cortex-m7", kernels.DSP, 1.1, _arm("cortex-m7", "+fp_armv8d16"), _AN500)
M33 = Core("cortex-m33", kernels.DSP, 1.5, _arm("cortex-m33", "+dsp+fp_armv8d16sp"), _AN505)
M55 = Core("cortex-m55", kernels.HELIUM, 1.7, _arm("cortex-m55", "+mve_fp+fp_armv8d16"), _AN547)
