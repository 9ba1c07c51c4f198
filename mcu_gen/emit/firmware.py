"""`DIR/firmware/`: the project that puts a build on a board."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from mcu_gen.emit.app import app_files
from mcu_gen.emit.render import Files, copy_sources, render, with_prefix
from mcu_gen.errors import McuGenError
from mcu_gen.manifest import Manifest
from mcu_gen.resources import FIRMWARE, TEMPLATES
from mcu_gen.targets import Target, find_target
from mcu_gen.targets.settings import pin_number
from mcu_gen.toolchains.cross import compile_objects, link_image

FOLDER = "firmware"
IMAGE = f"{FOLDER}/firmware.bin"

_BOARDS = FIRMWARE / "boards"
# The folder in which a port's SDK wants the C, if it is not FOLDER itself.
_SOURCE_FOLDERS = {"esp_idf": f"{FOLDER}/main"}
_GENERATED_ENGINE = ("tts_layers.c", "tts_tables.c")


def firmware_files(manifest: Manifest, names: Iterable[str] = ()) -> Files:
    """Return the application with the target's port and project files.

    The project compiles the C of `src/` that is among `names`, by default the manifest's files.
    A target with no port gets a note on writing one. A vocoder takes no ids, so it gets nothing.
    """
    if manifest.is_vocoder:
        return {}
    target, prefix = find_target(manifest.target), manifest.prefix
    context = {"manifest": manifest, "target": target}
    if target.port is None or target.wiring is None:
        return app_files(manifest, FOLDER) | _project_files("porting", prefix, context)

    folder = _SOURCE_FOLDERS.get(target.port, FOLDER)
    port = sorted([*(_BOARDS / "common").iterdir(), *(_BOARDS / target.port).iterdir()])
    signals = target.wiring.outputs[manifest.settings["audio"]].signals
    pins = {key: pin_number(manifest.settings[key]) for key in signals if key in manifest.settings}
    files = {
        **app_files(manifest, folder),
        **copy_sources(port, folder, prefix),
        f"{folder}/port_settings.h": render(
            "firmware/port_settings.h", prefix, pins=pins, **context
        ),
    }
    voice = _c_files(names or manifest.files, "src")
    engine = _engine_files(prefix) if target.engine_in_ram else set()
    sources = {
        "application": _c_files(files, folder),
        "voice": voice,
        "in_ram": [name for name in voice if name in engine],
    }
    return files | _project_files(target.port, prefix, context | sources)


def links_image(target: Target) -> bool:
    """Whether `target` needs no SDK, so that its build holds a finished image."""
    return target.memory is not None


def firmware_images(build_path: Path, manifest: Manifest) -> Files:
    """Link the C that the manifest lists in `src/` and `firmware/`, if the target needs no SDK."""
    target = find_target(manifest.target)
    if manifest.is_vocoder or not links_image(target):
        return {}
    folders = [build_path / FOLDER, build_path / "src"]
    application, voice = (
        [folder / name for name in _c_files(manifest.files, folder.name)] for folder in folders
    )
    script = build_path / FOLDER / "link.ld"
    with TemporaryDirectory() as temporary:
        image = Path(temporary, "firmware.bin")
        # The voice needs the flash and the time. Compiled for size, the rest is less than half.
        small = compile_objects(
            target.core, application, Path(temporary), flags=["-Os"], includes=folders
        )
        try:
            link_image(target.core, small + voice, image, includes=folders, linker_script=script)
        except McuGenError as error:
            _refuse_overflow(str(error), target)
            raise
        return {IMAGE: image.read_bytes()}


def _refuse_overflow(errors: str, target: Target) -> None:
    """Name the fix if the linker ran out of memory. A high rate's audio buffer can cause that."""
    for region, memory, option in (
        ("FLASH", "flash", "--flash"),
        ("RAM", "RAM", "--ram or --rate"),
    ):
        if excess := re.findall(rf"region '{region}': overflowed by (\d+)", errors):
            raise McuGenError(
                f"The firmware needs {max(map(int, excess)):,} more bytes of {memory} than "
                f"{target.name} has. Build with a lower {option}."
            )


def _c_files(names: Iterable[str], folder: str) -> list[str]:
    paths = map(PurePosixPath, sorted(names))
    return [path.name for path in paths if str(path.parent) == folder and path.suffix == ".c"]


def _engine_files(prefix: str) -> set[str]:
    """The files that every frame runs or reads, other than the weights."""
    handwritten = (path.name for path in (FIRMWARE / "runtime").rglob("*.c"))
    return {with_prefix(name, prefix) for name in (*handwritten, *_GENERATED_ENGINE)}


def _project_files(project: str, prefix: str, context: Mapping[str, object]) -> Files:
    root = TEMPLATES / "firmware" / project
    names = (path.relative_to(root).with_suffix("").as_posix() for path in root.rglob("*.j2"))
    return {
        f"{FOLDER}/{name}": render(f"firmware/{project}/{name}", prefix, **context)
        for name in sorted(names)
    }
