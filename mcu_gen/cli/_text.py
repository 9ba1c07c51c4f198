"""The options that say how text is read."""

import logging
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from mcu_gen.errors import McuGenError
from mcu_gen.options import DEFAULT_GAP_MS

Command = TypeVar("Command", bound=Callable[..., Any])

_BUILDS_OPTION = "{0} is an option of `mcu-gen build`. Build with it, and then use that build."
_MISTAKEN_OPTIONS = {
    "--text": 'Give the text in quotes with no option before it, as in: "Hello there".',
    **{name: _BUILDS_OPTION.format(name) for name in ("--voice", "--rate", "--target")},
}

log = logging.getLogger(__name__)

g2p_option = click.option(
    "--g2p",
    type=click.Choice(["lexicon", "espeak"]),
    help="What turns words into phonemes.  [default: lexicon, or as the build was made]",
)
pronunciations_option = click.option(
    "--pronunciations", metavar="CSV", type=Path, help="How to say words: word,pronunciation."
)
_OPTIONS = (
    click.argument("text", required=False),
    click.option("--file", metavar="F", type=Path, help="Read the text from F; - is stdin."),
    g2p_option,
    pronunciations_option,
    click.option(
        "--gap",
        "gap_ms",
        metavar="MS",
        type=int,
        default=DEFAULT_GAP_MS,
        show_default=True,
        help="Silence between sentences.",
    ),
)


class TextCommand(click.Command):
    """A command that says how to mend text that the shell split, or that looks like an option."""

    allow_extra_args = True

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Parse as any command does."""
        try:
            extra = super().parse_args(ctx, args)
        except click.NoSuchOption as error:
            if error.option_name in _MISTAKEN_OPTIONS:
                ctx.fail(_MISTAKEN_OPTIONS[error.option_name])
            if re.match(r"--?[a-z]", error.option_name, re.IGNORECASE):
                raise
            ctx.fail('Text that starts with - goes last, after --, as in: -- "-3 degrees".')
        if extra:
            ctx.fail(f"{extra[0]!r} is one argument too many. Put the whole text in quotes.")
        return extra


def text_options(command: Command) -> Command:
    """Add `text` and `file`, for `given_text`, and `g2p`, `pronunciations` and `gap_ms`, which
    are keyword arguments of `Frontend`."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def given_text(text: str | None, file: Path | None) -> str | None:
    """Return the TEXT argument or the contents of --file, or None to read stdin as it arrives."""
    from mcu_gen.text import read_text

    if file is not None:
        if text is not None:
            raise McuGenError("Give the text either in quotes or with --file.")
        return read_text(file)
    # Unlike Path's, this test takes text that is too long for a file's name.
    if text and "." in text and os.path.isfile(text):  # noqa: PTH113
        log.warning("%s is taken as words. To read that file, put --file before it.", text)
    return None if text == "-" else text
