"""Compiles files side by side, and only those that have changed since they were last compiled."""

import hashlib
import os
import platform
import re
import shutil
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from mcu_gen.storage import cache_folder, copy_whole, forget_old, writing_to
from mcu_gen.toolchains import programs

_KEPT = 2000

# The ways in which C names another file. One in a comment only costs a look.
_NAMED_FILE = re.compile(rb'(?:include|embed)\s*\(?\s*[<"]([\w./ -]+)[>"]')
# A macro or an odd name, which that would miss, or a file that the assembler looks for.
_UNKNOWN_FILE = re.compile(rb'#\s*(include|embed)\b(?!\s*[<"][\w./ -]+[>"])|\.inc(bin|lude)\b')


def compile_file(command: list[str], source: Path, out: Path) -> None:
    """Compile `source` to the object `out`, as most compilers do."""
    programs.run([*command, "-c", source, "-o", out])


def compile_changed(
    command: list[str],
    sources: Sequence[Path],
    folder: Path,
    compile_one: Callable[[list[str], Path, Path], None] = compile_file,
) -> list[Path]:
    """Return an object in `folder` for each source. A .o is its own.

    An object comes from the cache if the compiler, its flags, the source and every file that the
    source may include are all the same, wherever they lie.
    """
    includes = [Path(word[2:]) for word in command if word.startswith("-I")]
    flags = [word for word in command if not word.startswith("-I")]
    # The code may be native, and a home folder may be shared between machines.
    recipe = repr((platform.node(), Path(command[0]).stat().st_mtime_ns, flags))
    kept, read = cache_folder() / "objects", cache(Path.read_bytes)

    def object_of(index: int, source: Path) -> Path:
        if source.suffix == ".o":
            return source
        out = folder.absolute() / f"{index}-{source.stem}.o"
        key = _key(recipe, source, includes, read)
        if key is None:
            compile_one(command, source, out)
        elif not _restore(kept / f"{key}.o", out):
            compile_one(command, source, out)
            with writing_to(kept):
                kept.mkdir(exist_ok=True)
                copy_whole(out, kept / f"{key}.o")
        return out

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        objects = list(pool.map(object_of, range(len(sources)), map(Path.absolute, sources)))
    forget_old(kept, _KEPT)
    return objects


def _key(
    recipe: str, source: Path, includes: list[Path], read: Callable[[Path], bytes]
) -> str | None:
    """Hash all that the object depends on, or return None if that cannot be known."""
    if not source.is_file():
        return None  # the compiler reports it
    key, files = hashlib.sha256(recipe.encode()), [source]
    for path in files:  # grows as headers are found
        content = read(path)
        if _UNKNOWN_FILE.search(content):
            return None
        key.update(os.fsencode(path.name) + hashlib.sha256(content).digest())
        for name in _NAMED_FILE.findall(content):
            for place, folder in enumerate([path.parent, *includes]):
                header = (folder / name.decode()).absolute()
                if header.is_file():
                    key.update(b"%d " % place)
                    # A link stays as it is, since what it includes is looked for beside it.
                    header = header.parent.resolve() / header.name
                    if header not in files:
                        files.append(header)
    return key.hexdigest()[:32]


def _restore(cached: Path, out: Path) -> bool:
    try:
        os.utime(cached)  # so that what is in use is the last to be forgotten
        shutil.copyfile(cached, out)
    except FileNotFoundError:
        return False
    return True
