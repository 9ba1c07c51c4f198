"""Plain lines have no CRC, yet a damaged one is never spoken and a lost one is reported."""

from pathlib import Path

import pytest

from library_rig import compile_engine
from tools import require, run

LINE = "1 22 42 26 54 15 2\n"  # three of them and a part fit the buffer
OK, LOST, DAMAGED = "# ok", "# error: lines came too fast", "# error: a damaged line"


@pytest.fixture(scope="module")
def answers(small_build, tmp_path_factory):
    require("gcc")
    build, folder = small_build(), tmp_path_factory.mktemp("burst")
    app = build.path / "firmware"
    sources = [Path(__file__).with_name("burst.c"), *app.glob("*.c"), compile_engine(build, folder)]
    run("gcc", f"-I{app}", f"-I{build.src}", *sources, "-o", folder / "board")
    return lambda *bursts: run(folder / "board", *bursts).splitlines()


@pytest.mark.parametrize(
    ("bursts", "expected"),
    [
        ([LINE * 3, LINE * 3], [OK] * 6),
        # The two pieces make a valid line.
        ([LINE * 5, "54 15 2\n" + LINE], [OK] * 3 + [LOST, DAMAGED, OK]),
        # The buffer ends with a line, and the start of the next is lost.
        (["1 2 3 4\n" * 9, "3 4\n", "hello\n"], [OK] * 7 + [LOST, DAMAGED, DAMAGED, "# mcu-gen"]),
        ([LINE * 5, "", LINE], [OK] * 3 + [LOST, OK]),
    ],
)
def test_lines_around_an_overflow(answers, bursts, expected):
    given = answers(*bursts)
    assert [line[: len(start)] for line, start in zip(given, expected, strict=True)] == expected


def test_answers_that_do_not_fit_are_counted(answers):
    *given, last = answers("?\n" * 30)
    assert last.startswith(f"# error: {30 - len(given)} answers were lost")
