"""The deepest that a Cortex-M image's stack can get, from its disassembly.

Reading instructions, not the compiler's notes, covers assembly and library routines as well.
"""

import re
from dataclasses import dataclass, field

from mcu_gen.toolchains import programs

OBJDUMP = "arm-none-eabi-objdump"
ONLY_READ_SP = ("str", "cmp", "ldm", "stm", "vldm", "vstm")  # given "sp," and not "sp!,"
CONDITION = r"(?:eq|ne|cs|cc|mi|pl|vs|vc|hi|ls|ge|lt|gt|le)?(?:\.[nw])?"


class Unbounded(Exception):
    pass


@dataclass
class Function:
    frame: int = 0  # every push and reservation added up, whichever path it is on
    callees: set = field(default_factory=set)
    faults: list = field(default_factory=list)


def stack_bound(image, roots):
    """Return the most bytes that a call to any of `roots` can use."""
    functions = read_functions(programs.run([OBJDUMP, "-d", "--no-show-raw-insn", image]))

    def depth(name, callers):
        if name in callers:
            raise Unbounded(f"recursion: {' > '.join([*callers, name])}")
        function = functions[name]
        if function.faults:
            raise Unbounded(f"{function.faults[0]} in {name}")
        below = (depth(callee, [*callers, name]) for callee in function.callees)
        return function.frame + max(below, default=0)

    return max(depth(root, []) for root in roots)


def read_functions(listing):
    """Static functions of the same name are merged, which can only raise the bound."""
    functions = {}
    for line in listing.splitlines():
        if heading := re.fullmatch(r"[0-9a-f]+ <(.+)>:", line):
            name = heading[1]
            functions.setdefault(name, Function())
        elif instruction := re.match(r" *[0-9a-f]+:\t(\S+)\t([^\t]*)", line):
            read_stack_use(functions[name], *instruction.groups())
            read_branch(functions[name], name, *instruction.groups())
    return functions


def read_stack_use(function, mnemonic, operands):
    if mnemonic.startswith(("push", "vpush")) or re.match(
        r"v?stmdb\S* sp!", f"{mnemonic} {operands}"
    ):
        function.frame += list_bytes(operands)
    elif push := re.search(r"\[sp, #-(\d+)\]!|\[sp\], #-(\d+)", operands):
        function.frame += int(push[1] or push[2])
    elif operands.startswith("sp,") and not mnemonic.startswith(ONLY_READ_SP):
        constant = re.fullmatch(r"sp, (?:sp, )?#(\d+)", operands)
        if not (constant and mnemonic.startswith(("add", "sub"))):
            function.faults.append(f"a variable frame ({mnemonic} {operands})")
        elif mnemonic.startswith("sub"):
            function.frame += int(constant[1])


def read_branch(function, name, mnemonic, operands):
    target = re.search(r"<([^>+]+)(\+0x\w+)?>", operands)
    if target and re.fullmatch(rf"bl{CONDITION}", mnemonic):
        function.callees.add(target[1])
    elif target and re.fullmatch(rf"b{CONDITION}|cbn?z", mnemonic):
        function.callees |= {target[1]} - {name}
    elif mnemonic.startswith(("blx", "bx")) or operands.startswith("pc,"):
        returns = mnemonic.startswith("bx") and operands == "lr"
        # No compiler calls like this. It is a pop, a switch, or assembly entering an unrolled loop.
        stays = re.match(r"pc, (\[sp\b|\[\w+, \w+, lsl #2\])", operands)
        if not (returns or stays):
            function.faults.append(f"an indirect call ({mnemonic} {operands})")


def list_bytes(operands):
    total = 0
    for item in re.search(r"\{(.*)\}", operands)[1].split(", "):
        span = re.fullmatch(r"[a-z](\d+)-[a-z](\d+)", item)
        count = int(span[2]) - int(span[1]) + 1 if span else 1
        total += count * (8 if item.startswith("d") else 4)
    return total
