"""`bench`: chooses how to measure a build."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from mcu_gen.benchmark.emulated import count_instructions
from mcu_gen.benchmark.inputs import TEXT, UTTERANCES, choose_inputs
from mcu_gen.benchmark.program import write_program
from mcu_gen.benchmark.report import Benchmark
from mcu_gen.benchmark.timed import time_board, time_host
from mcu_gen.errors import McuGenError
from mcu_gen.folder import Build, open_build

_LEVELS = ("0", "1", "2", "3", "s")


def bench(
    build: Build | str | Path | None = None,
    *,
    compiler: str | None = None,
    optimise: str | None = None,
    port: str | None = None,
    utterances: Sequence[str] | None = None,
    profile: bool = False,
    steps: bool = True,
    layers: bool = True,
) -> Benchmark:
    """Measure a build, by default the newest one. Samples that differ from the host's are an error.

    A chip's build is counted in instructions on its emulated core, the host's is timed, and with
    `port` the board there reports its own cycles.

    `compiler` is "gcc" (the default, if installed), "zig" or, for Xtensa, "clang". `optimise` is
    0, 1, 2 (the default), 3 or s. `utterances` are among "short", "usual", "long" and, if the
    build reads it, "text". `profile` adds the instructions in each function. `steps=False` saves
    the emulated run with `tts_step`, and `layers=False` the one that finds each layer's part.
    """
    level = _level(optimise)
    build = open_build(build)
    on_host = build.target.core.machine is None
    if port and (compiler or optimise or profile):
        raise McuGenError(
            "A board runs the firmware it has. With --port, leave out --compiler, --optimise and "
            "--profile."
        )
    if on_host and (compiler or profile):
        raise McuGenError(
            "--compiler and --profile are for emulated cores. CC chooses the host's compiler."
        )
    if utterances is None:
        utterances = (*UTTERANCES, TEXT) if build.manifest.text and not port else UTTERANCES
    if port and TEXT in utterances:
        raise McuGenError("With --port, choose among the utterances of ids: short, usual or long.")
    inputs = choose_inputs(build.manifest, utterances)
    with TemporaryDirectory() as folder:
        source = write_program(build, inputs, Path(folder))
        if port:
            return time_board(build, inputs, source, port)
        if on_host:
            return time_host(build, inputs, source, level)
        return count_instructions(
            build, inputs, source, compiler, level, profile=profile, steps=steps, layers=layers
        )


def _level(optimise: str | None) -> str:
    level = "2" if optimise is None else str(optimise).removeprefix("-").removeprefix("O")
    if level not in _LEVELS:
        raise McuGenError(f"There is no level {optimise!r}. Choose one of: {', '.join(_LEVELS)}.")
    return f"-O{level}"
