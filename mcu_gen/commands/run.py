"""`run`: a user's own C program on the build's emulated core."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from mcu_gen.errors import McuGenError
from mcu_gen.folder import Build, open_build
from mcu_gen.outputs import WavFile
from mcu_gen.progress import waiting
from mcu_gen.toolchains.cross import link_image
from mcu_gen.toolchains.qemu import run_image


def run(
    sources: str | Path | Sequence[str | Path],
    build: Build | str | Path | None = None,
    *,
    out: str | Path | None = None,
    timeout: float = 120,
) -> bytes:
    """Link C files with a build, by default the newest, and run them on its emulated core.

    Returns the bytes that the program gave to `machine_put`. With `out` they are also written to
    that WAV file, as 16-bit samples. `main` must return 0 within `timeout` seconds.
    """
    paths = [Path(sources)] if isinstance(sources, str | Path) else list(map(Path, sources))
    for path in paths:
        if path.suffix != ".c" or not path.is_file():
            raise McuGenError(f"{path} is not a C file. Give the .c files of your program.")
    build = open_build(build)
    core = build.target.core
    wav = None if out is None else WavFile(Path(out), build.manifest.sample_rate)
    with TemporaryDirectory() as folder:
        image = Path(folder, "program.elf")
        link_image(core, [*paths, *build.sources], image, includes=[build.src])
        with waiting("Emulating"):
            output = run_image(core, image, timeout)
    if wav:
        if not output or len(output) % 2:
            raise McuGenError(
                f"The program sent {len(output)} bytes, which are not samples. "
                "Give machine_put each sample's low byte, then its high one."
            )
        with wav:
            wav.write(np.frombuffer(output, "<i2"))
    return output
