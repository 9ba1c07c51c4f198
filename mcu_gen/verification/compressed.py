"""The float voice that a build's C must match, which `--flash` may have compressed."""

from mcu_gen.compiler.compressed_weights import FILE, with_stored_weights
from mcu_gen.compiler.compression import original_of
from mcu_gen.errors import McuGenError
from mcu_gen.folder import Build
from mcu_gen.graph.families import build_graph
from mcu_gen.graph.ops import Graph
from mcu_gen.manifest import Difference
from mcu_gen.voices import Voice


def built_graph(build: Build, voice: Voice, rate: int | None = None) -> Graph:
    """Return the graph of `voice`, with the build's compressed weights if it has any."""
    graph = build_graph(voice, rate)
    if not build.manifest.compression:
        return graph
    if not build.is_unedited(FILE):
        raise McuGenError(f"{build.path / FILE} is missing or changed. Run `mcu-gen build` again.")
    return with_stored_weights(graph, (build.path / FILE).read_bytes())


def measure_compression(build: Build, voice: Voice) -> Difference | None:
    """Return how far the compressed voice is from `voice`, or None if it is the same."""
    manifest = build.manifest
    if not manifest.compression:
        return None
    original = original_of(voice, manifest.sample_rate, manifest.check_sentences)
    return original.difference(built_graph(build, voice, manifest.sample_rate))
