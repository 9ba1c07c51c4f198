"""Scores the shipped tables, and prints the figures of docs/lexicon.md.

    python scripts/lexicon/measure.py FOLDER

FOLDER is that of train.py.
"""

import json
import sys
from collections import Counter
from pathlib import Path

from heteronyms import Wikipedia
from sources import read_sources
from words import roughly

from mcu_gen.emit.text import largest_reader
from mcu_gen.targets import cores

sys.path.append(str(Path(__file__).parents[2] / "tests/support"))
from lexicon_rig import Reader, agreement, wrong_prompts
from text_voices import frontend

_BUILDS = (
    (40, cores.RV32IMC),
    (40, cores.M4),
    (64, cores.LX6),
    (64, cores.M4),
    (100, cores.M4),
    (320, cores.M4),
)
_NAME_COUNT = 500


def print_builds(folder: Path) -> None:
    wikipedia = Wikipedia(folder / "WikipediaHomographData")
    examples = list(wikipedia.examples("eval"))
    clinc = json.loads((folder / "oos-eval/data/data_full.json").read_bytes())
    requests = [text for text, _ in clinc["test"]]
    print("| --text | Core | Lexicon | Words | Prompts | Wikipedia |")
    for kibibytes, core in _BUILDS:
        size = 1024 * kibibytes
        name, _ = largest_reader(frontend(), size, [], core)
        read = Reader(name)
        wrong, count = wrong_prompts(read)
        right = sum(
            wikipedia.nearest_sense(each.spelling, read.word_at(each.text, each.at)) == each.answer
            for each in examples
        )
        shares = agreement(size, core, requests), 1 - len(wrong) / count, right / len(examples)
        print(f"| {kibibytes}K | {core.name} | {name} |", *(f"{each:.1%} |" for each in shares))


def print_names(folder: Path) -> None:
    cmudict, read = read_sources(folder).cmudict, Reader()
    for kind in ("first", "last"):
        bearers: Counter[str] = Counter()
        for path in sorted(folder.glob(f"names-*/names/dist.*.{kind}")):
            for name, percent, *_ in map(str.split, path.read_text("utf-8").splitlines()):
                bearers[name] += round(1000 * float(percent))
        wrong = [
            written
            for name, _ in bearers.most_common(_NAME_COUNT)
            for written in (name, name.capitalize())
            if roughly(read(written)) not in map(roughly, cmudict[name.lower()])
        ]
        print(f"Of the {_NAME_COUNT} commonest {kind} names, unlike CMUdict: {wrong or 'none'}")


if __name__ == "__main__":
    print_builds(Path(sys.argv[1]))
    print_names(Path(sys.argv[1]))
