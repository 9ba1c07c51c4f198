"""Counts instructions on an emulated core.

Totals come from the engine as users compile it. The split by layer comes from a second image, in
which the engine calls `tts_trace` after each layer. A third has the plain engine, and a driver
that calls `tts_step`.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from mcu_gen.benchmark.inputs import Inputs
from mcu_gen.benchmark.program import Run, parse_runs, require_host_samples, run_on_host
from mcu_gen.benchmark.report import Benchmark, LayerCost, Memory, UtteranceCost
from mcu_gen.emit.render import with_prefix
from mcu_gen.folder import Build
from mcu_gen.manifest import Manifest
from mcu_gen.progress import waiting
from mcu_gen.targets import Core
from mcu_gen.toolchains import elf, programs
from mcu_gen.toolchains.cross import compile_objects, describe_compiler, link_image
from mcu_gen.toolchains.profiler import profile_image
from mcu_gen.toolchains.qemu import describe_emulation, run_image

_TIMEOUT_S = 1800


@dataclass(frozen=True)
class _Image:
    path: Path
    engine: list[Path]  # the objects of src/
    driver: Path


def count_instructions(
    build: Build,
    inputs: Inputs,
    source: Path,
    compiler: str | None,
    level: str,
    *,
    profile: bool,
    steps: bool,
    layers: bool,
) -> Benchmark:
    """Run the program in `source` on the build's emulated core."""
    core, manifest = build.target.core, build.manifest
    compiler = compiler or _preferred_compiler(core)
    with waiting("Compiling"):
        engine = _compile_engine(build, source.parent / "plain", compiler, [level])
        plain = _link(build, source, compiler, engine, "plain")
        traced = stepped = None
        if layers:
            trace = ["-D" + with_prefix("TTS_TRACE", manifest.prefix)]
            watched = _compile_engine(build, source.parent / "traced", compiler, [level, *trace])
            traced = _link(build, source, compiler, watched, "traced", trace)
        if steps and _has_steps(build):
            define = "-D" + with_prefix("TTS_BENCH_STEPS", manifest.prefix)
            stepped = _link(build, source, compiler, engine, "stepped", [define])
    with waiting("Emulating"), ThreadPoolExecutor() as pool:
        plain_job = pool.submit(_run, core, plain, profile)
        traced_job = traced and pool.submit(_run, core, traced, False)
        stepped_job = stepped and pool.submit(_run, core, stepped, False)
        host_job = pool.submit(run_on_host, build, source)
    runs, functions = plain_job.result()
    traces, in_steps = (job.result()[0] if job else [] for job in (traced_job, stepped_job))
    described = f"{describe_compiler(core, compiler)} {level}"
    for results in filter(None, (runs, traces, in_steps)):
        require_host_samples(
            inputs,
            [run.checksum for run in results],
            host_job.result(),
            f"the emulated {core.name} ({described}, {runs[0].kernels} kernels)",
            "If src/ is as `build` wrote it, please report this as a bug.",
        )
    costs = {
        name: _cost(manifest, len(inputs[name]), run)
        for name, run in zip(inputs, runs, strict=True)
    }
    for name, run in zip(inputs, traces, strict=False):
        costs[name] = _with_layers(manifest, costs[name], run)
    for name, run in zip(inputs, in_steps, strict=False):
        per_second = round(run.total * manifest.sample_rate / run.samples)
        costs[name] = replace(
            costs[name], longest_call=run.longest_call, stepped_per_second=per_second
        )
    seconds = sum(run.samples for run in runs) / manifest.sample_rate
    return Benchmark(
        target=manifest.target,
        voice=manifest.voice_name,
        method=describe_emulation(core, runs[0].kernels),
        unit="instructions",
        compiler=described,
        kernels=runs[0].kernels,
        utterances=costs,
        memory=_memory(
            manifest.arena_bytes, max(run.stack for run in runs + in_steps), plain.engine
        ),
        functions={name: round(count / seconds) for name, count in functions.most_common()},
    )


def _preferred_compiler(core: Core) -> str | None:
    """GCC if it is installed, since most users' projects compile with it; else the default."""
    installed = [choice.name for choice in core.compilers if programs.locate(choice.program)]
    return "gcc" if "gcc" in installed else None


def _has_steps(build: Build) -> bool:
    """Vocoders from the first release have no `tts_step`."""
    prefix = build.manifest.prefix
    return f"{prefix}_step(" in (build.src / f"{prefix}.h").read_text("utf-8")


def _compile_engine(
    build: Build, folder: Path, compiler: str | None, flags: list[str]
) -> list[Path]:
    core = build.target.core
    return compile_objects(core, build.sources, folder / "src", compiler=compiler, flags=flags)


def _link(
    build: Build,
    source: Path,
    compiler: str | None,
    engine: list[Path],
    name: str,
    defines: Sequence[str] = (),
) -> _Image:
    core, folder = build.target.core, source.parent / name
    (driver,) = compile_objects(
        core, [source], folder, compiler=compiler, flags=["-O2", *defines], includes=[build.src]
    )
    image = link_image(core, [*engine, driver], folder / "bench.elf", compiler=compiler)
    return _Image(image, engine, driver)


def _run(core: Core, image: _Image, profile: bool) -> tuple[list[Run], Counter[str]]:
    if not profile:
        return parse_runs(run_image(core, image.path, _TIMEOUT_S).decode()), Counter()
    output, counts = profile_image(core, image.path, _TIMEOUT_S)
    for name in elf.function_names(image.driver):
        del counts[name]
    return parse_runs(output.decode()), counts


def _cost(manifest: Manifest, inputs: int, run: Run) -> UtteranceCost:
    return UtteranceCost(
        inputs,
        run.samples,
        run.checksum,
        per_second=round(run.total * manifest.sample_rate / run.samples),
        first_sample=run.first_sample,
        longest_read=run.longest_call,
    )


def _with_layers(manifest: Manifest, cost: UtteranceCost, trace: Run) -> UtteranceCost:
    seconds = cost.samples / manifest.sample_rate
    layers = [
        LayerCost(
            layer["name"],
            layer["stage"],
            layer["kind"],
            per_second=round(instructions / seconds),
            macs_per_second=round(columns * layer["macs"] / seconds),
            weight_bytes_per_second=round(passes * layer["weight_bytes"] / seconds),
        )
        for layer, (instructions, columns, passes) in zip(
            manifest.program["layers"], trace.layers, strict=True
        )
    ]
    return replace(
        cost,
        per_mac=round(cost.per_second / sum(layer.macs_per_second for layer in layers), 3),
        weight_bytes_per_second=sum(layer.weight_bytes_per_second for layer in layers),
        stages=_totals((layer.stage, layer.per_second) for layer in layers),
        kinds=_totals((layer.kind, layer.per_second) for layer in layers),
        layers=layers,
    )


def _totals(parts: Iterable[tuple[str, int]]) -> dict[str, int]:
    totals: dict[str, int] = {}
    for name, amount in parts:
        totals[name] = totals.get(name, 0) + amount
    return totals


def _memory(arena: int, stack: int, objects: list[Path]) -> Memory:
    sizes = elf.section_sizes(objects)
    statics = sizes.data + sizes.bss
    return Memory(
        ram=arena + stack + statics,
        arena=arena,
        stack=stack,
        statics=statics,
        flash=sizes.code + sizes.constants + sizes.data,
        code=sizes.code,
        constants=sizes.constants,
    )
