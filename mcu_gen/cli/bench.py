"""`mcu-gen bench`."""

from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mcu_gen.cli._common import build_argument, json_option, port_option, print_json, print_table

if TYPE_CHECKING:
    from mcu_gen.benchmark.report import Benchmark, Memory, UtteranceCost

_UTTERANCES = ("short", "usual", "long", "text")
_MILLIONS = {"instructions": "M instructions", "cycles": "M cycles", "nanoseconds": "ms"}
_FUNCTIONS_SHOWN = 20


@click.command()
@build_argument
@click.option(
    "--compiler",
    type=click.Choice(["gcc", "zig", "clang"]),
    help="Default: gcc if it is installed, else zig; clang for Xtensa.",
)
@click.option("--optimise", "--optimize", metavar="0|1|2|3|s", help="The -O level. Default: 2.")
@click.option(
    "--utterance",
    "utterances",
    type=click.Choice(_UTTERANCES),
    multiple=True,
    callback=lambda _context, _option, names: names or None,
    help="Measure only this one. May be repeated.",
)
@click.option("--profile", is_flag=True, help="Also show the cost of each layer and function.")
@port_option
@json_option
def command(folder: Path | None, as_json: bool, **choices: Any) -> None:
    """Measure a build's speed, RAM and flash.

    Counts instructions on the emulated core, times a host build, or with --port asks the board for
    its own cycles. Fails if the samples differ from the host's.
    """
    from mcu_gen.commands.bench import bench

    result = bench(folder, **choices)
    if as_json:
        print_json(asdict(result))
        return
    compiled = f", compiled by {result.compiler}" if result.compiler else ""
    click.echo(
        f"{result.voice} on {result.target}, {result.method}: {result.kernels} kernels{compiled}\n"
    )
    print_table(["", *result.utterances], _rows(result), "<" + ">" * len(result.utterances))
    if result.memory:
        _print_memory(result.memory)
    if result.functions:
        _print_profile(result)


def _rows(result: "Benchmark") -> Iterator[list[str]]:
    costs = list(result.utterances.values())
    unit = _MILLIONS[result.unit]

    def row(
        label: str, figure: "Callable[[UtteranceCost], float | None]", scale: float = 1e6
    ) -> Iterator[list[str]]:
        values = [value for cost in costs if (value := figure(cost)) is not None]
        if values:
            yield [label, *(f"{value / scale:.2f}" for value in values)]

    yield ["Ids, frames or bytes in", *(str(cost.inputs) for cost in costs)]
    yield ["Samples out", *(f"{cost.samples:,}" for cost in costs)]
    yield ["Checksum (the host's)", *(f"{cost.checksum:08x}" for cost in costs)]
    yield from row("Times real time", lambda cost: cost.times_real_time, scale=1)
    yield from row(f"{unit} per audio second", lambda cost: cost.per_second)
    for stage in costs[0].stages:
        yield [f"  {stage}", *(f"{cost.stages[stage] / 1e6:.2f}" for cost in costs)]
    yield from row(f"{unit} to the first sample", lambda cost: cost.first_sample)
    yield from row(f"{unit} in the longest read", lambda cost: cost.longest_read)
    yield from row(f"With tts_step: {unit} per audio second", lambda cost: cost.stepped_per_second)
    yield from row("  thousands in the longest call", lambda cost: cost.longest_call, scale=1e3)
    yield from row("Instructions per MAC", lambda cost: cost.per_mac, scale=1)
    yield from row("MB of weights read per audio second", lambda cost: cost.weight_bytes_per_second)


def _print_memory(memory: "Memory") -> None:
    click.echo(
        f"\nRAM    {memory.ram:>9,} B: arena {memory.arena:,}, stack {memory.stack:,}, "
        f".data and .bss {memory.statics:,}\n"
        f"Flash  {memory.flash:>9,} B: code {memory.code:,}, constants {memory.constants:,}"
    )


def _print_profile(result: "Benchmark") -> None:
    name = "usual" if "usual" in result.utterances else next(iter(result.utterances))
    cost = result.utterances[name]
    click.echo()
    print_table(
        [f"Layer ({name})", "Kind", "M/s", "Per MAC"],
        (
            [
                layer.name,
                layer.kind,
                f"{layer.per_second / 1e6:.3f}",
                f"{layer.per_second / layer.macs_per_second:.2f}" if layer.macs_per_second else "",
            ]
            for layer in cost.layers
        ),
        "<<>>",
    )
    for title, rates in ((f"Kind ({name})", cost.kinds), ("Function", result.functions)):
        largest = sorted(rates.items(), key=lambda item: -item[1])[:_FUNCTIONS_SHOWN]
        click.echo()
        print_table([title, "M/s"], ([key, f"{rate / 1e6:.3f}"] for key, rate in largest), "<>")
