"""The direction of imports."""

import ast

from tools import ROOT

# Each part may import only those before it.
ORDER = """
    errors blas options progress storage signals resources host_tools voices mel targets toolchains
    text graph manifest compiler format_1 folder emit harness outputs devices benchmark verification
    commands bench cli
""".split()  # noqa: SIM905


def imported_parts(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("mcu_gen"):
            names = (f"{node.module}.{alias.name}".split(".")[1] for alias in node.names)
            yield from (name for name in names if name in ORDER)


def test_imports_run_one_way():
    parts = dict.fromkeys((ROOT / "host_tools").glob("*.py"), "host_tools")
    for path in (ROOT / "mcu_gen").rglob("*.py"):
        parts[path] = path.relative_to(ROOT / "mcu_gen").parts[0].removesuffix(".py")
    del parts[ROOT / "mcu_gen" / "__init__.py"]
    backwards = [
        (path.name, other)
        for path, part in parts.items()
        for other in imported_parts(path)
        if ORDER.index(other) > ORDER.index(part)
    ]
    assert backwards == []
