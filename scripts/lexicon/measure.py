"""Scores the shipped tables on text that training never saw.

    python scripts/lexicon/measure.py FOLDER

FOLDER is that of train.py.
"""

import re
import sys
from pathlib import Path

from heteronyms import Wikipedia

from mcu_gen.text import lexicon

sys.path.append(str(Path(__file__).parents[2] / "tests/support"))
from lexicon_rig import EVERYDAY, Reader, agreement, wrong_prompts


def main(folder: Path) -> None:
    wikipedia = Wikipedia(folder / "WikipediaHomographData")
    examples = list(wikipedia.examples("eval"))
    articles = [re.sub(" +", " ", example.text) for example in examples]
    print("| Tables | Everyday text | Wikipedia | Heteronyms in prompts | In Wikipedia |")
    for name in lexicon.SIZES:
        read = Reader(name)
        right = sum(
            wikipedia.nearest_sense(each.spelling, read.word_at(each.text, each.at)) == each.answer
            for each in examples
        )
        wrong, count = wrong_prompts(read)
        shares = agreement(read, EVERYDAY), agreement(read, articles), 1 - len(wrong) / count
        print(f"| {name} |", *(f"{share:.1%} |" for share in (*shares, right / len(examples))))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
