"""Copies handwritten sources and renders templates, under the build's prefix."""

import re
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from mcu_gen.resources import TEMPLATES

Files = dict[str, bytes]  # contents by POSIX path within the build folder

_PREFIX = re.compile(r"\b(tts|TTS|Tts)(?![a-zA-Z0-9])")


def with_prefix(text: str, prefix: str) -> str:
    """Replace `tts`, `TTS` and `Tts` where they are the first word of a name."""
    spellings = {"tts": prefix, "TTS": prefix.upper(), "Tts": prefix.capitalize()}
    return _PREFIX.sub(lambda match: spellings[match[0]], text)


def copy_sources(paths: list[Path], folder: str, prefix: str) -> Files:
    """Return the text files at `paths` as members of `folder`."""
    texts = {with_prefix(path.name, prefix): path.read_text("utf-8") for path in paths}
    return {f"{folder}/{name}": with_prefix(text, prefix).encode() for name, text in texts.items()}


def render(template: str, prefix: str, /, **context: Any) -> bytes:
    """Render `templates/<template>.j2`. The prefix goes in first, so values stay as they are."""
    return _environment(prefix).get_template(f"{template}.j2").render(context).encode()


@cache
def _environment(prefix: str) -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.FunctionLoader(
            lambda name: with_prefix((TEMPLATES / name).read_text("utf-8"), prefix)
        ),
        undefined=jinja2.StrictUndefined,
        autoescape=jinja2.select_autoescape(["html.j2"]),
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
