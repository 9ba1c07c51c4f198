"""A user's own C on the emulated core."""

import shlex

import pytest

from mcu_gen.targets import find_target
from tools import cli, examples, require_emulator

PAGE = "docs/thermometer.md"


@pytest.fixture
def run_c(small_build, tmp_path):
    """run_c(body, *options): `mcu-gen run` on a `main` with this body."""
    build = small_build("cortex-m4")
    require_emulator(build.target.core)

    def run(body, *options):
        source = tmp_path / "main.c"
        source.write_text(f'#include "machine.h"\nint main(void) {{ machine_init(); {body} }}\n')
        return cli("run", source, "--build", build.path, *options)

    return run


@pytest.mark.emulator
def test_the_thermometer_says_what_the_host_says(tmp_path, monkeypatch):
    require_emulator(find_target("cortex-m4").core)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "phrases.csv").write_text(examples(PAGE, "csv")[0], "utf-8")
    (tmp_path / "thermometer.c").write_text(examples(PAGE, "c")[0], "utf-8")
    for line in examples(PAGE, "sh")[0].splitlines():
        result = cli(*shlex.split(line)[1:])
        assert result.exit_code == 0, result.output
    assert (tmp_path / "thermometer.wav").read_bytes() == (tmp_path / "host.wav").read_bytes()


@pytest.mark.emulator
def test_bytes_reach_stdout_unchanged(run_c):
    result = run_c("for (int i = 0; i < 256; i++) machine_put((uint8_t)i); return 0;")
    assert result.stdout_bytes == bytes(range(256))


@pytest.mark.emulator
@pytest.mark.parametrize(
    ("body", "cause"), [("return 3;", "status 3"), ("machine_put(1); return 0;", "not samples")]
)
def test_a_program_that_fails_leaves_the_old_wav(run_c, tmp_path, body, cause):
    old = tmp_path / "old.wav"
    old.write_bytes(b"old")
    result = run_c(body, "--out", old)
    assert result.exit_code == 1
    assert cause in result.stderr
    assert old.read_bytes() == b"old"


@pytest.mark.parametrize(
    ("name", "cause"),
    [("lost.c", "not a C file"), ("main.cpp", "not a C file"), ("main.c", "has no emulator")],
)
def test_what_cannot_run(small_build, tmp_path, name, cause):
    for present in ("main.c", "main.cpp"):
        (tmp_path / present).touch()
    assert cause in cli("run", tmp_path / name, "--build", small_build().path).stderr
