"""Reads what users give: text files, tables and lines of ids."""

import csv
import io
import re
import sys
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import cast

from mcu_gen.errors import McuGenError

MAX_TEXT_BYTES = 10_000_000  # about a week of speech
MAX_TABLE_BYTES = 2_000_000
_HEADER_LINES = 100
_WORKBOOKS = (b"PK\3\4", b"\xd0\xcf\x11\xe0")  # how .xlsx, .ods and .docx start; .xls and .doc
_SAVE_TEXT = "Save it as plain text in UTF-8."
_SAVE_TABLE = 'In a spreadsheet, save it as "CSV UTF-8"; in an editor, as UTF-8.'


def stdin_bytes() -> io.BufferedReader:
    """Return standard input, which a service may not have."""
    if sys.stdin is None:
        raise McuGenError("There is no stdin to read. Give the text in quotes, or name a file.")
    return cast(io.BufferedReader, sys.stdin.buffer)


def read_text(path: str | Path, limit: int = MAX_TEXT_BYTES, fix: str = _SAVE_TEXT) -> str:
    """Return the UTF-8 file at `path`, or standard input for "-", if it is within `limit` bytes."""
    try:
        if str(path) == "-":
            data = stdin_bytes().read(limit + 1)
        else:
            with Path(path).open("rb") as file:
                data = file.read(limit + 1)
    except OSError as error:
        raise McuGenError(f"Cannot read {path}: {error.strerror}.") from error
    if len(data) > limit:
        raise McuGenError(f"{path} is over the limit of {limit:,} bytes. Split it.")
    if data.startswith(_WORKBOOKS):
        raise McuGenError(f"{path} is a workbook or another binary document, not text. {fix}")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise McuGenError(f"{path}, line {line}: this is not UTF-8. {fix}") from error
    if "\0" in text:
        raise McuGenError(f"{path} holds zero bytes, so it is not UTF-8 text. {fix}")
    return text


def read_table(
    path: str | Path, columns: tuple[str, str], faults: list[tuple[int, str]] | None = None
) -> Iterator[tuple[int, str, str]]:
    """Yield the line number and the two named `columns` of each row of a CSV file.

    Whatever stands above the header, other columns, empty rows and # comments are passed over.
    A bad row is an error, unless there is a list of `faults` to add its line and message to.
    """
    text = read_text(path, MAX_TABLE_BYTES, _SAVE_TABLE)
    lines = io.StringIO(text, newline=None).readlines()
    start, delimiter, header = _find_header(path, lines, columns)
    while start < len(lines):
        # Only between rows: within a quoted cell, such a line is text.
        if lines[start].startswith(("# ", "```")):
            start += 1
            continue
        rest = (lines[index].rstrip() + "\n" for index in range(start, len(lines)))
        rows = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            cells = [cell.strip() for cell in next(rows)] + [""] * len(header)
            if any(cell for cell, name in zip_longest(cells, header) if not name):
                raise csv.Error("it has more cells than the header")
            _check_spill(lines[start : start + rows.line_num], delimiter, header, columns)
        except csv.Error as error:
            message = (
                f"{path}, line {start + 1}: {error}. Put a cell that holds {delimiter!r} or a "
                'quote in straight double quotes ("), and double the quotes within it.'
            )
            if faults is None:
                raise McuGenError(message) from error
            faults.append((start + 1, message))
        else:
            first, second = (cells[header.index(column)] for column in columns)
            if (first or second) and (first.lower(), second.lower()) != columns:
                yield start + 1, first, second
        start += rows.line_num


def _check_spill(
    lines: list[str], delimiter: str, header: list[str], columns: tuple[str, str]
) -> None:
    """Refuse a row whose sentence was cut at a separator, and went on in the next column."""
    mark = re.escape(delimiter)
    cells = re.findall(rf'(?:^|{mark})( *"(?:[^"]|"")*"|[^{mark}]*)', "".join(lines).rstrip())
    at = header.index(columns[1])
    text, following = [*cells[at : at + 2], "", ""][:2]
    is_quoted = any(cell.lstrip().startswith('"') for cell in (text, following))
    if delimiter not in ",;" or is_quoted or not following.strip():
        return
    is_quotation_open = text.count("“") > text.count("”")
    is_whole = re.search(r"(?<!\.[a-z])(?<!etc)[.!?…][”’')]* *$", text)
    # Prose has a space after a comma, and a row that a program wrote has none.
    is_spaced = following[0] == " " and (
        not all(cell[:1] in " " for cell in cells[1:]) or following.rstrip()[-1] in ".!?…"
    )
    is_number = re.search(r"\d$", text) and re.match(r"\d{3}\b.", following)
    if is_quotation_open or (not is_whole and (is_spaced or is_number)):
        raise csv.Error(f"its {columns[1]} seems to go on in the column {header[at + 1]!r}")


def _find_header(
    path: str | Path, lines: list[str], columns: tuple[str, str]
) -> tuple[int, str, list[str]]:
    """Return the header's line number, its delimiter and its names."""
    for number, line in enumerate(lines[:_HEADER_LINES], 1):
        for delimiter in ",;\t|":
            names = [
                name.strip().strip('"\ufeff').strip().lower() for name in line.split(delimiter)
            ]
            if all(names.count(column) == 1 for column in columns):
                return number, delimiter, names
    raise McuGenError(f"{path} has no header. Start it with the line {','.join(columns)}")


def parse_ids(line: str) -> tuple[int, ...]:
    """Return the ids in `line`, as `phonemize` prints them or as a list in C or Python."""
    words = re.findall(r"[^\s,]+", line.strip().strip("[](){}"))
    if not words:
        raise McuGenError('There are no ids. Give them like this: "1 22 42 2".')
    for word in words:
        if not re.fullmatch("[0-9]{1,3}", word) or int(word) > 255:
            raise McuGenError(f"{word[:20]!r} is not an id. Give whole numbers from 0 to 255.")
    return tuple(map(int, words))
