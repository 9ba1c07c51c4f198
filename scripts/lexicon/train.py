"""Trains the English lexicon's tables, and writes them to mcu_gen/text/lexicon/tables/.

    python scripts/lexicon/train.py FOLDER

docs/lexicon.md says what to install and what FOLDER must hold.
"""

import sys
from pathlib import Path

import native
from heteronyms import Wikipedia, training_set
from notices import notices
from packing import Packer, Plan
from sources import read_sources
from trees import Forest, grow_forest, is_held_out
from words import Word, gather_words, is_optional

from mcu_gen.text import lexicon

# The sizes are what the code and rules of each core leave of `--text` 40K, 64K and 320 KiB.
PLANS = {
    # KiB, focus, price, heteronyms, weights, longest acronyms, check bits
    "8K": Plan(8, 2_400, 1.3, 24, 70, (0, 3), 12),
    "10K": Plan(10, 4_000, 1.2, 30, 100, (0, 3), 12),
    "11K": Plan(10.7, 4_500, 1.2, 36, 130, (0, 3), 12),
    "14K": Plan(14, 7_000, 1.0, 60, 220, (0, 3), 14),
    "18K": Plan(18, 10_000, 0.9, 90, 330, (0, 3), 14),
    "27K": Plan(27, 19_000, 0.8, 150, 520, (0, 3), 16),
    "35K": Plan(35, 26_000, 0.7, 200, 700, (0, 3), 16),
    "58K": Plan(58, 46_000, 0.6, 300, 1_000, (3, 3), 17),
    "92K": Plan(92, 75_000, 0.5, 450, 1_500, (3, 3), 18),
    "156K": Plan(156, 120_000, 0.6, 1_000, 2_000, (3, 4), 18),
    "all": Plan(268, 225_000, 0.5, 1_000, 4_000, (3, 4), 18),
}


def unknown_word_error(words: list[Word], forest: Forest, packer: Packer, count: int) -> float:
    """Return the share of misaki's held-out words that tables without them get wrong."""
    rows = [
        row
        for row in forest.rows
        if row.key == "plain" and words[row.rank].source == "misaki" and is_held_out(row.spelling)
    ]
    tables = bytes(packer.listing(count, leave_out=is_held_out))
    said = native.say_words(tables, [row.spelling for row in rows])
    return sum(sounds != row.sounds for sounds, row in zip(said, rows, strict=True)) / len(rows)


def write_tables(folder: Path, words: list[Word], forest: Forest) -> None:
    wikipedia = Wikipedia(folder / "WikipediaHomographData")
    examples = training_set(wikipedia, [word for word in words if word.kind])
    for name, plan in PLANS.items():
        packer = Packer(words, forest, examples, plan)
        count, layout = packer.fit()
        assert name != "all" or all(map(is_optional, words[count:]))
        size = lexicon.NOTICES.with_name(f"{name}.bin").write_bytes(bytes(layout))
        error = unknown_word_error(words, forest, packer, count)
        print(
            f"{name}: {size:,} bytes, {count:,} words, unknown words {error:.1%} wrong", flush=True
        )


if __name__ == "__main__":
    data = Path(sys.argv[1])
    ranked = gather_words(read_sources(data))
    write_tables(data, ranked, grow_forest(ranked))
    lexicon.NOTICES.write_text(notices(data), "utf-8", newline="\n")
