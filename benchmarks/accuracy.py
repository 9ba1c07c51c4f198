"""Prints two tables of docs/accuracy.md: the tail of the starter voice's error, and `--rate`."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

import mcu_gen
from mcu_gen.compiler.mel_error import mel_errors, mel_powers
from mcu_gen.compiler.output import plan_output
from mcu_gen.compiler.resampling import RATES, exact_resample
from mcu_gen.folder import Build
from mcu_gen.graph import accuracy, reference
from mcu_gen.graph.families import build_graph
from mcu_gen.graph.ops import Floats, Graph
from mcu_gen.verification.rate import PASSBAND, frame_samples

ROOT = Path(__file__).parents[1]
# Each file, and the column that has the text.
TEXTS = {
    "voices/starter/recipe/test_sentences.txt": 0,
    "scripts/announcements.txt": 0,
    "tests/data/text/spoken-forms.tsv": 1,
    "tests/data/text/in-context.tsv": 1,
}
PERCENTILES = (50, 1, 0)
TONES = 50


def utterances() -> list[tuple[int, ...]]:
    """Return the ids of every sentence in TEXTS."""
    lines = [
        line.split("\t")[column]
        for name, column in TEXTS.items()
        for line in (ROOT / name).read_text("utf-8").splitlines()[name.endswith(".tsv") :]
    ]
    spoken = mcu_gen.phonemize("\n\n".join(lines), "starter")
    return sorted({utterance.ids for utterance in spoken if utterance.ids})


def tail(build: Build, graph: Graph) -> Iterator[list[str]]:
    """For each measure: the count, the median, the first percentile and the worst."""
    engine, frames, wholes = mcu_gen.Engine(build), [], []
    for ids in utterances():
        actual = engine.speak(ids) / 32768
        stimulus = reference.Stimulus(np.array(ids), np.array(engine.durations))
        expected = reference.synthesize(graph, stimulus)
        frames.append(accuracy.audible_frame_snrs(expected, actual))
        wholes.append(accuracy.snr(expected, actual))
    for name, values in (
        ("A sentence's median frame", [np.median(each) for each in frames]),
        ("A whole sentence", wholes),
        ("A single frame", np.concatenate(frames)),
    ):
        figures = np.percentile(values, PERCENTILES)
        yield [name, f"{len(values):,}", *(f"{figure:.1f} dB" for figure in figures)]


def passband_mel_error(expected: Floats, actual: Floats, voice_rate: int, rate: int) -> float:
    """Return the mel error of samples at `rate`, up to 0.4 of the lower of the two rates."""
    narrow = round(2 * PASSBAND * min(voice_rate, rate))
    hop = frame_samples(voice_rate, narrow)
    mels = (mel_powers(exact_resample(x, rate, narrow), narrow, hop) for x in (expected, actual))
    return float(np.sqrt(np.mean(mel_errors(*mels) ** 2)))


def worst_spur(graph: Graph, rate: int) -> float:
    """The most that the resampler makes at other frequencies, in dB of any tone in the graph."""
    resampler, synthesis = plan_output(graph, rate).filter, graph.synthesis
    assert resampler and synthesis
    times = np.arange(graph.sample_rate) / graph.sample_rate
    spurs = []
    for hertz in np.linspace(0, graph.sample_rate * synthesis.bins / synthesis.fft_size, TONES)[1:]:
        tone = 30_000 * np.sin(2 * np.pi * hertz * times) * np.blackman(len(times))
        spectrum = np.fft.rfft(resampler.apply(np.rint(tone).astype(np.int16)), norm="forward")
        # The tone lasts a second, so a bin is 1 Hz.
        others = spectrum[np.abs(np.arange(len(spectrum)) - hertz) > 10]
        spurs.append(2 * np.sum(np.abs(others) ** 2) / np.mean(tone**2))
    return float(10 * np.log10(max(spurs)))


def leakage(limited: Graph, whole: Graph, stimulus: reference.Stimulus, rate: int) -> float:
    """What the kept bins spread above half of a lower `rate`, where it aliases, in dB of all."""
    unhalved = replace(limited, synthesis=whole.synthesis, sample_rate=whole.sample_rate)
    samples = reference.synthesize(unhalved, stimulus)
    powers = np.abs(np.fft.rfft(samples * np.hanning(len(samples)))) ** 2
    above = np.fft.rfftfreq(len(samples), 1 / whole.sample_rate) > rate / 2
    return float(10 * np.log10(powers[above].sum() / powers.sum()))


def at_rate(build: Build, whole: Graph) -> list[str]:
    """The worst of each figure over the sentences of `verify`."""
    rate, sentences = build.manifest.sample_rate, mcu_gen.verify(build).sentences
    limited = build_graph(mcu_gen.load_voice("starter"), rate)
    rates = whole.sample_rate, rate
    mel = max(passband_mel_error(s.expected, s.samples / 32768, *rates) for s in sentences)
    unwanted = [sentence.images for sentence in sentences]
    if rate < whole.sample_rate:
        unwanted = [leakage(limited, whole, sentence.stimulus, rate) for sentence in sentences]
    return [
        f"{rate:,}",
        f"{mel:.2f} dB",
        f"{min(sentence.frame_snr for sentence in sentences):.1f} dB",
        f"{max(unwanted):.0f} dB" if rate != whole.sample_rate else "-",
        f"{worst_spur(limited, rate):.0f} dB" if rate != limited.sample_rate else "-",
    ]


def print_rows(rows: Iterable[Sequence[str]]) -> None:
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
    print()


def main() -> None:
    graph = build_graph(mcu_gen.load_voice("starter"))
    with tempfile.TemporaryDirectory() as folder:
        print_rows(tail(mcu_gen.build("host", "starter", folder, text="none"), graph))
        builds = (mcu_gen.build("host", "starter", folder, rate=r, text="none") for r in RATES)
        print_rows(at_rate(build, graph) for build in builds)


if __name__ == "__main__":
    main()
