"""What makes a build a user C module for MicroPython."""

from collections.abc import Iterable, Mapping, Sized

from mcu_gen.emit.render import Files, copy_sources, render
from mcu_gen.manifest import Manifest
from mcu_gen.resources import FIRMWARE

_FOLDER = "micropython"  # not src/, all of which Arduino compiles


def micropython_files(
    manifest: Manifest, names: Iterable[str], slots: Mapping[str, Sized]
) -> Files:
    """Return the module and its build files, which compile the C of `src/` among `names`.

    `slots` has each phrase's slots, by its name. A vocoder cannot speak, so it gets nothing.
    """
    if manifest.is_vocoder:
        return {}
    prefix = manifest.prefix
    context = {
        "manifest": manifest,
        "sources": sorted(n for n in names if n.startswith("src/") and n.endswith(".c")),
        "phrases": list(slots),
        "most_slots": max([1, *map(len, slots.values())]),  # C has no empty arrays
    }
    config = render("micropython/tts_module_config.h", prefix, **context)
    return {
        **copy_sources(sorted((FIRMWARE / "micropython").iterdir()), _FOLDER, prefix),
        f"{_FOLDER}/{prefix}_module_config.h": config,
        **{
            name: render(f"micropython/{name}", prefix, **context)
            for name in ("micropython.cmake", "micropython.mk")
        },
    }
