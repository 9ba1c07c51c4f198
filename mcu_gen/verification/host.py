"""Holds the emitted C against the float reference, by fixed pass marks."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

import numpy as np

from mcu_gen.blas import one_blas_thread
from mcu_gen.compiler import sentences
from mcu_gen.compiler.corpus import sentence_ids, sentence_mels
from mcu_gen.errors import McuGenError
from mcu_gen.folder import Build
from mcu_gen.graph import accuracy, reference
from mcu_gen.graph.families import build_graph
from mcu_gen.graph.ops import Floats, Graph
from mcu_gen.graph.reference import Stimulus
from mcu_gen.harness.engine import Engine, Samples, checksum, mel_codes
from mcu_gen.mel import log_mel, read_wav
from mcu_gen.progress import progress
from mcu_gen.verification.drift import first_drift, layer_snrs, least_accurate
from mcu_gen.voices import Voice, load_voice

FRAME_SNR = 30.0
POOR_FRAME_SNR, POOR_FRAME_SHARE = 20.0, 0.02
MEDIAN_SNR = 20.0
WAVEFORM_SNR = 30.0  # for a voice with no spectrum, and so no phases to tip over
LEVEL = 0.02
DURATION_MARGIN = 0.05

_PROBE = 1  # the built-in sentence whose layers are compared


@dataclass(frozen=True)
class Sentence:
    """One sentence of the C against the reference, which is given the C's durations."""

    text: str
    stimulus: Stimulus = field(repr=False)
    expected: Floats = field(repr=False)
    samples: Samples = field(repr=False)
    frame_snr: float
    snr: float
    correlation: float
    level: float  # of the C, as a multiple of the reference's
    audible_frames: int
    poor_frames: int
    other_durations: int  # tokens that the reference rounds the other way
    wrong_durations: int  # those of them that are not close calls
    input_checksum: str
    checksum: str


@dataclass(frozen=True)
class HostCheck:
    """What `verify` found. `failures` says, in a sentence each, what is below its pass mark."""

    sentences: list[Sentence]
    layer_snrs: dict[str, float]
    failures: list[str]

    @property
    def passed(self) -> bool:
        """Whether every pass mark is met."""
        return not self.failures

    @property
    def summary(self) -> dict[str, float]:
        """The figures that the pass marks apply to."""
        each = self.sentences
        return {
            "worst_frame_snr_db": round(min(s.frame_snr for s in each), 1),
            "median_snr_db": round(median(s.snr for s in each), 1),
            "worst_snr_db": round(min(s.snr for s in each), 1),
            "poor_frame_share": round(_poor_share(each), 4),
            "worst_level_error": round(max(abs(s.level - 1) for s in each), 4),
            "tokens": sum(len(s.stimulus.ids) for s in each),
            "other_durations": sum(s.other_durations for s in each),
        }


@one_blas_thread()
def verify_on_host(build: Build, wav: str | Path | None = None) -> HostCheck:
    """Compile the build's C for the host and check it on sentences that did not calibrate it."""
    voice = load_voice(build.voice)
    if voice.digest != build.manifest.voice_digest:
        raise McuGenError(f"{build.voice} is not the voice that was built. Build again.")
    graph, engine = build_graph(voice), Engine(build)
    results = [
        _compare(text, graph, engine, stimulus)
        for text, stimulus in progress(_stimuli(voice, graph, wav), "Verifying")
    ]
    probe = results[_PROBE].stimulus
    codes = engine.trace(lambda: _run(engine, probe))
    snrs = layer_snrs(graph, probe, build.manifest.program["layers"], codes)
    failures = list(_failures(results, build.manifest.checksums, waveform=not graph.synthesis))
    if (drift := first_drift(snrs, build.manifest.layer_snrs)) or failures:
        failures.append(drift or least_accurate(snrs))
    return HostCheck(results, snrs, failures)


def _stimuli(voice: Voice, graph: Graph, wav: str | Path | None) -> list[tuple[str, Stimulus]]:
    if graph.timing:
        if wav is not None:
            raise McuGenError("Only a vocoder can be checked on a recording. Leave out --wav.")
        texts = sentence_ids(voice.config, sentences.CHECK)
        return [(text, Stimulus(np.array(ids))) for text, ids in texts.items()]
    recording = (
        {} if wav is None else {Path(wav).name: log_mel(read_wav(wav, graph.sample_rate), voice)}
    )
    mels = {**sentence_mels(voice, sentences.CHECK), **recording}
    return [(text, Stimulus(mel=np.asarray(mel, np.float64))) for text, mel in mels.items()]


def _run(engine: Engine, stimulus: Stimulus) -> Samples:
    if stimulus.mel is None:
        return engine.speak(stimulus.ids.tolist())
    return engine.vocode(stimulus.mel)


def _compare(text: str, graph: Graph, engine: Engine, stimulus: Stimulus) -> Sentence:
    samples = _run(engine, stimulus)
    if stimulus.mel is None:
        stimulus = Stimulus(stimulus.ids, np.array(engine.durations))
        misses = np.abs(reference.exact_durations(graph, stimulus.ids) - stimulus.durations)
        given = stimulus.ids.astype(np.uint8).tobytes()
    else:
        misses, given = np.zeros(0), mel_codes(stimulus.mel, len(stimulus.mel)).tobytes()
    expected = reference.synthesize(graph, stimulus)
    # A wrong length fails by itself. The other figures are still worth having.
    actual = np.pad(samples / 32768, (0, max(len(expected) - len(samples), 0)))[: len(expected)]
    frames = accuracy.audible_frame_snrs(expected, actual)
    power, reference_power = float(actual @ actual), max(float(expected @ expected), 1e-30)
    return Sentence(
        text,
        stimulus,
        expected,
        samples,
        frame_snr=float(np.median(frames)),
        snr=accuracy.snr(expected, actual),
        correlation=float(actual @ expected) / max(power * reference_power, 1e-60) ** 0.5,
        level=(power / reference_power) ** 0.5,
        audible_frames=len(frames),
        poor_frames=int(np.sum(frames < POOR_FRAME_SNR)),
        other_durations=int(np.sum(misses > 0.5)),
        wrong_durations=int(np.sum(misses > 0.5 + DURATION_MARGIN)),
        input_checksum=f"{zlib.crc32(given):08x}",
        checksum=f"{checksum(samples):08x}",
    )


def _poor_share(results: list[Sentence]) -> float:
    return sum(s.poor_frames for s in results) / sum(s.audible_frames for s in results)


def _failures(results: list[Sentence], built: dict[str, str], waveform: bool) -> Iterator[str]:
    for problem, failing in (
        ("The length is wrong", [len(s.samples) != len(s.expected) for s in results]),
        ("Durations are wrong", [s.wrong_durations > 0 for s in results]),
        (f"The frame SNR is under {FRAME_SNR:g} dB", [s.frame_snr < FRAME_SNR for s in results]),
        (
            f"The SNR is under {WAVEFORM_SNR:g} dB",
            [waveform and s.snr < WAVEFORM_SNR for s in results],
        ),
        (f"The level is off by over {LEVEL:.0%}", [abs(s.level - 1) > LEVEL for s in results]),
        (
            "The samples are not those that were built",
            [built.get(s.input_checksum, s.checksum) != s.checksum for s in results],
        ),
    ):
        if any(failing):
            yield f"{problem} in {sum(failing)} of {len(results)} sentences."
    if (share := _poor_share(results)) > POOR_FRAME_SHARE:
        yield (
            f"{share:.1%} of audible frames are under {POOR_FRAME_SNR:g} dB; "
            f"{POOR_FRAME_SHARE:.0%} may be."
        )
    if (typical := median(s.snr for s in results)) < MEDIAN_SNR:
        yield f"The median SNR is {typical:.1f} dB, under {MEDIAN_SNR:g} dB."
