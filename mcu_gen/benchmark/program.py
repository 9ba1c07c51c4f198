"""The C program that drives the engine: its source, its output, and its run on the host."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from mcu_gen.benchmark.inputs import TEXT, Inputs
from mcu_gen.emit.render import render
from mcu_gen.errors import McuGenError
from mcu_gen.folder import Build
from mcu_gen.progress import waiting
from mcu_gen.toolchains import programs
from mcu_gen.toolchains.cross import EMULATOR
from mcu_gen.toolchains.host import compile_host


@dataclass(frozen=True)
class Run:
    """What the program printed for one utterance."""

    kernels: str
    samples: int
    checksum: int
    total: int
    first_sample: int
    longest_call: int
    stack: int
    layers: list[list[int]] = field(default_factory=list)  # instructions, columns and passes


def write_program(build: Build, inputs: Inputs, folder: Path) -> Path:
    """Write the program's source into `folder`."""
    manifest = build.manifest
    path = folder / "bench.c"
    path.write_bytes(
        render(
            "bench/bench.c",
            manifest.prefix,
            vocoder=manifest.is_vocoder,
            inputs=list(inputs.values()),
            text=list(inputs).index(TEXT) if TEXT in inputs else None,
            blocks=[layer["block"] for layer in manifest.program["layers"]],
        )
    )
    return path


def parse_runs(output: str) -> list[Run]:
    """Return the runs in the program's output."""
    runs: list[Run] = []
    for label, *words in (line.split() for line in output.splitlines() if line):
        if label == "run":
            samples, checksum, total, first, longest, stack = (int(word, 16) for word in words[1:])
            runs.append(Run(words[0], samples, checksum, total, first, longest, stack))
        else:
            runs[-1].layers.append([int(word, 16) for word in words])
    return runs


@waiting("Running on the host")
def run_on_host(build: Build, source: Path, level: str = "-O2", times: int = 1) -> list[Run]:
    """Compile the program and run it `times` times. Returns each utterance's fastest run."""
    program = compile_host(
        [*build.sources, source, EMULATOR / "host.c"],
        source.with_name("bench"),
        flags=[level, "-DON_HOST"],
        includes=[build.src, EMULATOR],
    )
    trials = [parse_runs(programs.run([program])) for _ in range(times)]
    return [min(runs, key=lambda run: run.total) for runs in zip(*trials, strict=True)]


def require_host_samples(
    inputs: Inputs, checksums: Sequence[int], host: Sequence[Run], place: str, fix: str
) -> None:
    """Refuse to report the cost of samples that are not the host's."""
    for name, checksum, expected in zip(inputs, checksums, host, strict=True):
        if checksum != expected.checksum:
            raise McuGenError(
                f"The samples of the {name} utterance differ: their checksum is {checksum:08x} on "
                f"{place} and {expected.checksum:08x} on the host. {fix}"
            )
