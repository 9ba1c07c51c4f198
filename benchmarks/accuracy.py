"""The tail of the starter voice's error, for docs/accuracy.md. It takes about a minute."""

import tempfile
from pathlib import Path

import numpy as np

import mcu_gen
from mcu_gen.graph import accuracy, reference
from mcu_gen.graph.families import build_graph

ROOT = Path(__file__).parents[1]
TEXTS = (
    "voices/starter/recipe/test_sentences.txt",
    "scripts/announcements.txt",
    "tests/data/text/spoken-forms.tsv",
)
PERCENTILES = (50, 1, 0)


def utterances() -> set[tuple[int, ...]]:
    """Return the ids of the first column of every line of TEXTS."""
    lines = (line for name in TEXTS for line in (ROOT / name).read_text("utf-8").splitlines())
    text = "\n\n".join(line.partition("\t")[0] for line in lines)
    return {utterance.ids for utterance in mcu_gen.phonemize(text, "starter") if utterance.ids}


def main() -> None:
    """Print the median, the first percentile and the worst of each measure."""
    graph = build_graph(mcu_gen.load_voice("starter"))
    frames, wholes = [], []
    with tempfile.TemporaryDirectory() as folder:
        engine = mcu_gen.Engine(mcu_gen.build("host", "starter", folder))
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
        cells = " | ".join(f"{value:.1f} dB" for value in np.percentile(values, PERCENTILES))
        print(f"| {name} | {len(values):,} | {cells} |")


if __name__ == "__main__":
    main()
