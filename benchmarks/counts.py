"""The tables of emulated counts in docs/performance.md. Tests fail if a figure grows by 3%.

python benchmarks/counts.py [ROW ...]    measures, and rewrites those rows

A row is named as on the page: `cortex-m4`, or `"cortex-m4 --rate 12000"`.
"""

import re
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import mcu_gen
from mcu_gen.folder import Build

PAGE = Path(__file__).parents[1] / "docs" / "performance.md"
# The last columns of each table, and how each is written. Only the first table has them all.
COLUMNS = {
    "O2": ".2f",
    "Os": ".2f",
    "zig": ".2f",
    "first_sample": ".2f",
    "longest_read": ".2f",
    "longest_call": ",.0f",
    "weights_read": ".2f",
    "ram": ",.0f",
    "flash": ",.0f",
}
SLOW_COLUMNS = {"longest_call", "weights_read"}  # each takes an emulated run of its own
_OTHER_COMPILERS = ("Os", "zig")

Row = dict[str, float]


def rows() -> list[str]:
    """Return the name of every row of counts on the page."""
    return re.findall(r"^\| `((?:esp32|cortex)[^`]*)` \|", PAGE.read_text("utf-8"), re.MULTILINE)


def options(name: str) -> tuple[str, dict[str, Any]]:
    """Return a row's target, and the options of its build. It reads no text unless it says so."""
    target, *words = name.split()
    given = {flag[2:]: value for flag, value in zip(words[::2], words[1::2], strict=True)}
    if target.startswith("esp32"):  # a board would get a reader, and a bare core none
        given.setdefault("text", "none")
    return target, {key: int(value) if value.isdigit() else value for key, value in given.items()}


def measure(name: str, build: Build, whole: bool = True) -> Row:
    """Count the usual sentence, in the page's units. Unless `whole`, leave out SLOW_COLUMNS."""
    compilers = [compiler.name for compiler in build.target.core.compilers]
    main = "gcc" if "gcc" in compilers else compilers[0]
    # The reader's stack is deeper than the engine's.
    utterances = ["usual", "text"] if build.manifest.text else ["usual"]
    result = mcu_gen.bench(build, compiler=main, utterances=utterances, steps=whole, layers=whole)
    count = partial(mcu_gen.bench, build, utterances=["usual"], steps=False, layers=False)
    results = {"O2": result} | {
        column: count(compiler=cc, optimise=level)
        for column, (cc, level) in {"Os": (main, "s"), "zig": ("zig", "2")}.items()
        if cc in compilers and column in _columns(name)
    }
    for each in results.values():
        assert each.kernels == build.target.core.kernels.name
        assert each.memory and not each.memory.statics
        assert each.memory.stack <= build.manifest.estimates["stack_bytes"]
        assert each.memory.flash <= build.manifest.estimates["flash_bytes"]
    usual, memory = result.utterances["usual"], result.memory
    assert memory and usual.first_sample and usual.longest_read
    row = {column: each.utterances["usual"].per_second / 1e6 for column, each in results.items()}
    if whole:
        row["weights_read"] = (usual.weight_bytes_per_second or 0) / 1e6
        row["longest_call"] = max(cost.longest_call or 0 for cost in result.utterances.values())
    return row | {
        "first_sample": usual.first_sample / 1e6,
        "longest_read": usual.longest_read / 1e6,
        "ram": memory.ram,
        "flash": memory.flash,
    }


def recorded(name: str) -> Row:
    """Read a row from the page."""
    columns = _columns(name)
    cells = zip(columns, _cells(name)[-len(columns) :], strict=True)
    return {column: float(cell.replace(",", "")) for column, cell in cells if cell != "-"}


def record(name: str, row: Row) -> None:
    """Write a row to the page."""
    old, columns = _cells(name), _columns(name)
    figures = [format(row[column], COLUMNS[column]) if column in row else "-" for column in columns]
    new = old[: -len(columns)] + figures
    text = PAGE.read_text("utf-8").replace(" | ".join(old), " | ".join(new), 1)
    PAGE.write_text(text, "utf-8")


def _columns(name: str) -> list[str]:
    return [column for column in COLUMNS if " " not in name or column not in _OTHER_COMPILERS]


def _cells(name: str) -> list[str]:
    line = re.search(rf"^\| (`{re.escape(name)}` .*) \|$", PAGE.read_text("utf-8"), re.MULTILINE)
    assert line, f"{PAGE} has no row for {name}"
    return line[1].split(" | ")


if __name__ == "__main__":
    for row_name in sys.argv[1:] or rows():
        board, build_options = options(row_name)
        with tempfile.TemporaryDirectory() as folder:
            made = mcu_gen.build(board, "starter", folder, **build_options)
            record(row_name, measure(row_name, made))
        print(row_name, recorded(row_name), flush=True)
