"""Times a build on real hardware: the host, or a board."""

from pathlib import Path

from mcu_gen.benchmark.inputs import Inputs
from mcu_gen.benchmark.program import require_host_samples, run_on_host
from mcu_gen.benchmark.report import Benchmark, UtteranceCost
from mcu_gen.devices.connect import connect
from mcu_gen.folder import Build
from mcu_gen.host_tools.protocol import Destination, Speak
from mcu_gen.progress import progress
from mcu_gen.toolchains.host import describe_host_compiler
from mcu_gen.toolchains.qemu import describe_emulation

_HOST_TRIALS = 5


def time_host(build: Build, inputs: Inputs, source: Path, level: str) -> Benchmark:
    """Time the program in `source` by the wall clock, taking the best of a few runs."""
    manifest = build.manifest
    runs = run_on_host(build, source, level, _HOST_TRIALS)
    costs = {}
    for name, run in zip(inputs, runs, strict=True):
        rate = run.total * manifest.sample_rate / run.samples
        costs[name] = UtteranceCost(
            len(inputs[name]),
            run.samples,
            run.checksum,
            per_second=round(rate),
            first_sample=run.first_sample,
            longest_read=run.longest_call,
            times_real_time=round(1e9 / rate, 2),
        )
    return Benchmark(
        target=manifest.target,
        voice=manifest.voice_name,
        method="measured",
        unit="nanoseconds",
        compiler=f"{describe_host_compiler()} {level}",
        kernels=runs[0].kernels,
        utterances=costs,
    )


def time_board(build: Build, inputs: Inputs, source: Path, port: str) -> Benchmark:
    """Have the board compute each utterance in silence, and report its own count of cycles."""
    with connect(build, port=port) as board:
        info = board.info
        jobs = map(Speak, inputs.values())
        reports = list(progress(board.run(jobs, Destination.NOWHERE), "Board"))
    require_host_samples(
        inputs,
        [report.checksum for report in reports],
        run_on_host(build, source),
        "the board",
        f"Run `mcu-gen flash {build.path}`.",
    )
    costs = {}
    for name, report in zip(inputs, reports, strict=True):
        rate = report.cycles * info.sample_rate / report.samples
        costs[name] = UtteranceCost(
            len(inputs[name]),
            report.samples,
            report.checksum,
            per_second=round(rate),
            times_real_time=round(info.clock_hz / rate, 2) if info.clock_hz and rate else None,
        )
    return Benchmark(
        target=info.target,
        voice=info.voice_name,
        method="measured" if info.clock_hz else describe_emulation(build.target.core, info.kernels),
        unit="cycles" if info.clock_hz else "instructions",
        compiler=None,
        kernels=info.kernels,
        utterances=costs,
    )
