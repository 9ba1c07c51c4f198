"""`mcu-gen build`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mcu_gen.cli._common import json_option, print_json
from mcu_gen.cli._text import g2p_option, pronunciations_option
from mcu_gen.errors import McuGenError

if TYPE_CHECKING:
    from mcu_gen.folder import Build

_LICENCE_NOTES = {
    "GPL-3.0": " The weights end up in your firmware, and bring that licence with them.",
    "unknown": " The weights end up in your firmware: check their terms.",
}


@click.command()
@click.option("--target", metavar="T", required=True, help="See `mcu-gen targets`.")
@click.option(
    "--voice",
    metavar="V",
    default="heart-nano",
    show_default=True,
    help="A name, such as starter; a .gguf; or a package folder.",
)
@click.option("--out", metavar="DIR", type=Path, help="Where to write.  [default: build/T]")
@click.option("--ram", metavar="SIZE", help="The most RAM for the arena and stack, such as 20K.")
@click.option(
    "--flash",
    metavar="SIZE",
    help="The most flash for all of src/. A larger voice is compressed.  [default: a board's own]",
)
@click.option("--rate", metavar="HZ", help="The sample rate.  [default: the voice's own]")
@click.option("--prefix", metavar="P", default="tts", show_default=True, help="Of every C name.")
@click.option(
    "--text",
    metavar="all|SIZE|none",
    help="The most flash for reading text on the board.  "
    "[default: what fits a board; none for a bare core, or with --flash]",
)
@click.option("--phrases", metavar="FILE", type=Path, help="A CSV of phrases to compile in.")
@g2p_option
@pronunciations_option
@click.option("--set", "pairs", metavar="KEY=VALUE", multiple=True, help="A board's pin or output.")
@click.option(
    "--accept-inaccurate", is_flag=True, help="Build a voice even if it misses the pass marks."
)
@json_option
def command(pairs: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Compile a voice to C and firmware, and check it."""
    from mcu_gen.commands.build import build

    if strays := [pair for pair in pairs if "=" not in pair]:
        raise McuGenError(f"--set takes KEY=VALUE, not {strays[0]!r}. See `mcu-gen targets`.")
    settings = {key.strip(): value.strip() for key, value in (p.split("=", 1) for p in pairs)}
    built = build(settings=settings, **options)
    if as_json:
        print_json(_facts(built))
    else:
        _print_summary(built)


def _facts(built: "Build") -> dict[str, Any]:
    names = "build_id target voice_name voice_licence arena_bytes weight_bytes accuracy estimates"
    names += " sample_rate loudness compression"
    facts = {name: getattr(built.manifest, name) for name in names.split()}
    program, text = built.manifest.program, built.manifest.text
    return {
        "path": str(built.path),
        **facts,
        "widened": program["widened"],
        "adaptations": program.get("adaptations", []),
        "text": text and {"lexicon": text["lexicon"], "flash_bytes": text["flash_bytes"]},
        "phrases": built.manifest.phrase_words,
    }


def _print_summary(built: "Build") -> None:
    manifest = built.manifest
    estimates, accuracy, licence = manifest.estimates, manifest.accuracy, manifest.voice_licence
    assert accuracy
    rows = {
        "Built": f"{manifest.voice_name} for {manifest.target}, in {built.path}",
        "Licence": f"code MIT, weights {licence}.{_LICENCE_NOTES.get(licence, '')}",
        "Flash": f"{manifest.weight_bytes:,} bytes of weights and tables; "
        f"at most {estimates['flash_bytes']:,} with the code",
        "RAM": f"{manifest.arena_bytes:,} bytes of arena, at most {estimates['stack_bytes']:,} "
        "of stack once optimised, no statics",
        "Accuracy": f"median frame SNR {accuracy['worst_frame_snr_db']} dB in the worst sentence, "
        f"against the {'compressed float voice' if manifest.compression else 'float reference'} "
        "(measured)",
        "Weights": _compression(built),
        "Sound": _sound(built),
        "Widened": ", ".join(manifest.program["widened"]),
        "Adapted": "\n".join(manifest.program.get("adaptations", [])),
        "Speed": _speed(built) if built.target.core.machine else "",
        "Player": _player(built),
        "Text": _text(built),
        "Phrases": "\n".join(f"{name}: {words}" for name, words in manifest.phrase_words.items()),
    }
    for label, text in rows.items():
        if text:
            click.echo(f"{label:9}" + text.replace("\n", f"\n{'':9}"))


def _compression(built: "Build") -> str:
    from mcu_gen.compiler.difference import describe

    manifest, record = built.manifest, built.manifest.compression
    if not record:
        return ""
    limit = record["limit_bytes"]
    bound = (
        f"--flash {limit}" if limit == manifest.flash else f"{manifest.target}'s {limit:,} bytes"
    )
    return (
        f"compressed to {record['bits_a_weight']} bits each, as the exact voice is too large for "
        f"{bound}.\n{describe(record['difference'])}"
    )


def _player(built: "Build") -> str:
    from mcu_gen.emit.audio import player_samples

    if built.manifest.is_vocoder:
        return ""
    samples = player_samples(built.manifest)
    return f"needs a buffer of {samples:,} samples, or {2 * samples:,} bytes (estimated)"


def _text(built: "Build") -> str:
    text = built.manifest.text
    if not text:
        return "" if built.manifest.is_vocoder else "none: it speaks ids and phrases (see --text)"
    words = "the whole lexicon" if text["lexicon"] == "all" else "a smaller lexicon"
    return f"any English, with {words}; at most {text['flash_bytes']:,} bytes of that flash"


def _sound(built: "Build") -> str:
    rate, loudness = f"{built.manifest.sample_rate} Hz", built.manifest.loudness
    if not loudness:
        return rate
    return (
        f"{rate}, {loudness['lufs']} LUFS; volume {loudness['volume']} gives "
        f"{loudness['lufs_at_volume']} LUFS (measured)"
    )


def _speed(built: "Build") -> str:
    target, estimates = built.target, built.manifest.estimates
    needed = estimates["real_time_mhz"]
    flash = f"{target.flash_mb_per_s:g} MB/s" if target.flash_mb_per_s else "no waits"
    lines = [
        f"{estimates['instructions_per_second'] / 1e6:.0f} M instructions and "
        f"{estimates['flash_bytes_per_second'] / 1e6:.1f} MB from flash a second of audio",
        (f"real time needs {needed} MHz" if needed else "no clock reaches real time")
        + f" (estimated: {target.core.cycles_per_instruction:g} cycles an instruction, "
        f"{flash} from flash)",
    ]
    if target.clock_mhz:
        verdict = "fast enough" if needed and needed <= target.clock_mhz else "slower than playback"
        lines.append(f"{target.name} runs at {target.clock_mhz} MHz: {verdict}")
    return "\n".join(lines)
