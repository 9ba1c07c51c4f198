"""The firmware application, as files of a build."""

import re

from mcu_gen.emit.render import Files, copy_sources, render
from mcu_gen.host_tools import protocol
from mcu_gen.manifest import Manifest
from mcu_gen.resources import FIRMWARE


def app_files(manifest: Manifest, folder: str) -> Files:
    """Return the application's C and its generated headers, flat in `folder`."""
    files = copy_sources(sorted((FIRMWARE / "app").glob("*.[ch]")), folder, manifest.prefix)
    names = ("build_id", "target", "voice_name", "voice_digest")
    literals = {name: _c_string(getattr(manifest, name)) for name in names}
    return files | {
        f"{folder}/{name}": render(f"app/{name}", manifest.prefix, protocol=protocol, **literals)
        for name in ("app_config.h", "app_protocol.h")
    }


def _c_string(text: str) -> str:
    printable = "".join(filter(str.isprintable, text)).encode()
    escaped = re.sub(rb"[^\w .-]", lambda byte: b"\\%03o" % byte[0][0], printable)
    return f'"{escaped.decode()}"'
