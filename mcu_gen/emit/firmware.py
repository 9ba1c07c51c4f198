"""`DIR/firmware/`: the project that puts a build on a board."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from mcu_gen.emit.app import RING_SAMPLES, app_files
from mcu_gen.emit.render import Files, copy_sources, render
from mcu_gen.manifest import Manifest
from mcu_gen.resources import FIRMWARE, TEMPLATES
from mcu_gen.targets import Target, find_target
from mcu_gen.targets.settings import pin_number
from mcu_gen.toolchains.cross import link_image

FOLDER = "firmware"
IMAGE = f"{FOLDER}/firmware.bin"

_BOARDS = FIRMWARE / "boards"
_LIGHT_LOAD = 1 / 3  # of the time, spent computing or waiting for flash


@dataclass(frozen=True)
class _Layout:
    """Where a port's SDK wants the C, or that it has no SDK but a `link.ld`."""

    sources: str = FOLDER
    links_image: bool = False


_LAYOUTS = {
    "esp_idf": _Layout(sources=f"{FOLDER}/main"),
    "nucleo_f411re": _Layout(links_image=True),
    "pico_sdk": _Layout(),
}


def firmware_files(manifest: Manifest, names: Iterable[str] = ()) -> Files:
    """Return the application with the target's port and project files, which compile `../src`.

    A target with no port gets a note on writing one. A vocoder takes no ids, so it gets nothing.
    """
    if manifest.is_vocoder:
        return {}
    target = find_target(manifest.target)
    if target.port is None or target.wiring is None:
        return app_files(manifest, FOLDER) | _project_files("porting", manifest)

    folder = _LAYOUTS[target.port].sources
    port = sorted([*(_BOARDS / "common").iterdir(), *(_BOARDS / target.port).iterdir()])
    signals = target.wiring.outputs[manifest.settings["audio"]].signals
    pins = {key: pin_number(manifest.settings[key]) for key in signals if key in manifest.settings}
    settings = render("firmware/port_settings.h", manifest.prefix, manifest=manifest, pins=pins)
    return {
        **app_files(manifest, folder, _ring_samples(manifest, target)),
        **copy_sources(port, folder, manifest.prefix),
        f"{folder}/port_settings.h": settings,
        **_project_files(target.port, manifest),
    }


def links_image(target: Target) -> bool:
    """Whether `target` needs no SDK, so that its build holds a finished image."""
    return target.port is not None and _LAYOUTS[target.port].links_image


def firmware_images(build_path: Path, manifest: Manifest) -> Files:
    """Link the `src/` and `firmware/` in `build_path`, if the target needs no SDK."""
    target = find_target(manifest.target)
    if manifest.is_vocoder or not links_image(target):
        return {}
    folders = [build_path / FOLDER, build_path / "src"]
    sources = [source for folder in folders for source in sorted(folder.glob("[!.]*.c"))]
    script = build_path / FOLDER / "link.ld"
    with TemporaryDirectory() as temporary:
        image = Path(temporary, "firmware.bin")
        link_image(target.core, sources, image, includes=folders, linker_script=script)
        return {IMAGE: image.read_bytes()}


def _ring_samples(manifest: Manifest, target: Target) -> int:
    """Under a light load every read is short, so half the usual buffer covers it."""
    instructions = manifest.estimates.get("instructions_per_second")
    weight_bytes = manifest.estimates.get("weight_bytes_per_second")
    if not (instructions and weight_bytes and target.clock_mhz):
        return RING_SAMPLES
    microseconds = instructions * target.core.cycles_per_instruction / target.clock_mhz
    microseconds += weight_bytes / target.flash_mb_per_s if target.flash_mb_per_s else 0
    return RING_SAMPLES // 2 if microseconds / 1e6 <= _LIGHT_LOAD else RING_SAMPLES


def _project_files(project: str, manifest: Manifest) -> Files:
    root = TEMPLATES / "firmware" / project
    names = (path.relative_to(root).with_suffix("").as_posix() for path in root.rglob("*.j2"))
    context = {"manifest": manifest, "target": find_target(manifest.target)}
    return {
        f"{FOLDER}/{name}": render(f"firmware/{project}/{name}", manifest.prefix, **context)
        for name in sorted(names)
    }
