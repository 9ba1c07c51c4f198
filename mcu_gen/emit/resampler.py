"""The resampler and a filter for it, as files of a build."""

from mcu_gen.compiler.resampling import Filter
from mcu_gen.emit.render import Files, copy_sources, render
from mcu_gen.resources import FIRMWARE


def filter_files(filter: Filter, name: str, folder: str, prefix: str) -> Files:
    """Return `tts_resampler.h`, and `tts_NAME_filter.h`, which defines `tts_NAME_filter`."""
    resampler = copy_sources([FIRMWARE / "audio" / "tts_resampler.h"], folder, prefix)
    return resampler | {f"{folder}/{prefix}_{name}_filter.h": filter_header(filter, name, prefix)}


def filter_header(filter: Filter, name: str, prefix: str) -> bytes:
    """Return the header that defines `tts_NAME_filter`."""
    return render("audio/filter.h", prefix, name=name, filter=filter)
