"""The stack analysis that the bound on the engine rests on."""

import pytest

from mcu_gen.targets import cores
from mcu_gen.toolchains.cross import link_image
from stack_bound import OBJDUMP, Unbounded, stack_bound
from tools import require

pytestmark = pytest.mark.emulator


def bound_of(folder, text):
    require("arm-none-eabi-gcc", OBJDUMP)
    source = folder / "a.c"
    source.write_text(f"#define KEEP __attribute__((noipa))\n{text}\nint main(void) {{ root(3); }}")
    return stack_bound(link_image(cores.M4, [source], folder / "a.elf", compiler="gcc"), ["root"])


def test_the_bound_follows_assembly(tmp_path):
    text = r"""
        __attribute__((naked)) void leaf(void) {
            __asm__("strd r4, r5, [sp, #-8]!\n sub sp, #1000\n add sp, #1008\n bx lr");
        }
        __attribute__((naked)) void root(int n) {
            __asm__("push {r4-r11, lr}\n vpush {d8-d10}\n push {r0}\n"
                    "cbz r0, 1f\n b leaf\n1: bx lr");
        }
    """
    assert bound_of(tmp_path, text) == 1008 + 36 + 24 + 4


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("volatile int v; KEEP void root(int n) { if (n) root(n - 1); v = n; }", "recursion"),
        ("void (*volatile f)(void); KEEP void root(int n) { f(); }", "indirect call"),
        ("KEEP int root(int n) { volatile char a[n]; return a[0]; }", "variable frame"),
    ],
)
def test_the_bound_refuses(tmp_path, text, message):
    with pytest.raises(Unbounded, match=message):
        bound_of(tmp_path, text)
