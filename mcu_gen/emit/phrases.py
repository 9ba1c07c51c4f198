"""Compiles a phrase file into C, so that a board speaks with no host."""

import re
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path

from anyascii import anyascii

from mcu_gen.emit.render import Files, copy_sources, render
from mcu_gen.errors import McuGenError
from mcu_gen.manifest import PhraseCheck
from mcu_gen.progress import progress
from mcu_gen.resources import FIRMWARE
from mcu_gen.text.frontend import Frontend, Warnings
from mcu_gen.text.inputs import read_table
from mcu_gen.text.phrase_plan import PhrasePlan, PhraseStep, Planner
from mcu_gen.text.slots import MAX_DIGITS, Number, Style
from mcu_gen.text.spoken import addresses, dates

MAX_PHRASES = 5000
MAX_NAME = 48
MAX_TEXT = 1000
_MOST_FAULTS = 50
_LENGTH_BITS = 5  # of a step's first byte, below its kind

Slots = dict[str, list[str]]  # "number" or "time" for each slot, by lower-case phrase name


@dataclass(frozen=True)
class CompiledPhrases:
    """The files for src/, and what each phrase takes."""

    files: Files
    slots: Slots
    words: dict[str, str] = field(default_factory=dict)  # as spoken, with a sample in each slot
    checks: list[PhraseCheck] = field(default_factory=list)  # for the manifest


@dataclass(frozen=True)
class _Row:
    line: int
    place: str
    name: str
    text: str


def compile_phrases(path: str | Path, frontend: Frontend, prefix: str) -> CompiledPhrases:
    """Return the C for the CSV file of names and texts at `path`."""
    faults: list[tuple[int, str]] = []
    rows = _read_rows(path, faults)
    planner, report = Planner(frontend), Warnings()
    plans = []
    for row in progress(rows, "Phrases"):
        try:
            plans.append(_plan(row, planner, report))
        except McuGenError as error:
            faults.append((row.line, str(error)))
    if faults:
        shown = [message for _, message in sorted(faults)[:_MOST_FAULTS]]
        more = len(faults) - len(shown)
        raise McuGenError("\n".join(shown + [f"{more:,} more rows have faults."] * (more > 0)))
    if not rows:
        raise McuGenError(f"{path} has no phrases. Add a row such as: ready,I am ready.")
    scripts = [_script(plan) for plan in plans]
    slots = {row.name: plan.slots for row, plan in zip(rows, plans, strict=True)}
    words = planner.words if any(slots.values()) else None
    parts = [words.ids(part) for part in words.parts] if words else []
    context = {
        "phrases": [
            {"name": row.name.upper(), "comment": _comment(row.text), "script": script}
            for row, script in zip(rows, scripts, strict=True)
        ],
        "script_starts": [0, *accumulate(map(len, scripts))],
        "parts": parts,
        "part_starts": [0, *accumulate(map(len, parts))],
        "vowel_parts": [int(words.starts_with_vowel(part)) for part in words.parts]
        if words
        else [],
        "part_names": [name.upper() for name in words.named_parts] if words else [],
        "steps": list(PhraseStep),
        "styles": list(Style),
        "length_bits": _LENGTH_BITS,
        "padded": frontend.alphabet.padded,
        "space": frontend.alphabet.ids.get(" ", 0),
        "dates": dates,
        "first_code": 10 ** (addresses.MIN_CODE_DIGITS - 1),
    }
    files = copy_sources(sorted((FIRMWARE / "phrases").glob("*.[ch]")), "src", prefix)
    for name in ("phrases.h", "phrase_data.h"):
        files[f"src/{prefix}_{name}"] = render(f"phrases/tts_{name}", prefix, **context)
    said = {row.name: plan.words for row, plan in zip(rows, plans, strict=True)}
    checks = [_check(row.name, plan) for row, plan in zip(rows, plans, strict=True)]
    return CompiledPhrases(files, slots, said, checks)


def _check(name: str, plan: PhrasePlan) -> PhraseCheck:
    values = [
        ("number", each.scaled, each.places)
        if isinstance(each, Number)
        else ("time", each.hour, each.minute)
        for each in plan.sample
    ]
    return {"phrase": name, "values": list(map(list, values)), "ids": [bytes(plan.ids).hex()]}


def _read_rows(path: str | Path, faults: list[tuple[int, str]]) -> list[_Row]:
    """Return the sound rows, and add the line and the message of each other to `faults`."""
    rows: dict[str, _Row] = {}
    for line, written, text in read_table(path, ("name", "text"), faults):
        name = "_".join(re.findall("[a-z0-9]+", anyascii(written[: 2 * MAX_NAME]).lower()))
        place = f"{path}, line {line}"
        if not name or max(len(name), len(written)) > MAX_NAME:
            fault = f"give the phrase a name of 1 to {MAX_NAME} letters or digits."
        elif name in rows:
            fault = f"the name {name} is taken by line {rows[name].line}. Rename one."
        elif len(text) > MAX_TEXT:
            fault = f"the text is over {MAX_TEXT:,} characters. Split it."
        elif len(rows) == MAX_PHRASES:
            raise McuGenError(f"{path} has over {MAX_PHRASES:,} phrases. Give fewer.")
        else:
            rows[name] = _Row(line, place, name, " ".join(text.split()))
            continue
        faults.append((line, f"{place}: {fault}"))
    return list(rows.values())


def _plan(row: _Row, planner: Planner, report: Warnings) -> PhrasePlan:
    where = f"{row.place}, phrase {row.name}"
    try:
        plan = planner.plan(row.text, lambda message: report(f"{where}: {message}"))
    except McuGenError as error:
        raise McuGenError(f"{where}: {error}") from error
    if plan.digits < MAX_DIGITS:
        report(
            f"{where}: Numbers of over {plan.digits} digits may not fit; the board then returns an "
            f"error. Write {{number:{plan.digits}}} if that is enough, or shorten the phrase."
        )
    return plan


def _script(plan: PhrasePlan) -> list[int]:
    """Return the steps as bytes: each a kind and a length, then so many more."""
    most = (1 << _LENGTH_BITS) - 1
    script: list[int] = []
    for step, ids in plan.steps:
        runs = [ids[start : start + most] for start in range(0, len(ids), most)]
        for run in [ids] if step in (PhraseStep.SAY, PhraseStep.END) else runs:
            script += [step << _LENGTH_BITS | len(run), *map(int, run)]
    return script


def _comment(text: str) -> str:
    """Return `text` without what could end a C comment, nest one, form a trigraph or hide code."""
    printable = "".join(each for each in text if each.isprintable())
    return re.sub(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\?)(?=\?)", " ", printable)
