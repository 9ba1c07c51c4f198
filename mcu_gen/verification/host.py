"""Holds the emitted C against the float reference, and against what was built."""

import logging
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from mcu_gen import format_1
from mcu_gen.blas import one_blas_thread
from mcu_gen.compiler import sentences
from mcu_gen.compiler.corpus import sentence_ids, spoken_mels
from mcu_gen.compiler.difference import missed_marks
from mcu_gen.compiler.resampling import exact_resample
from mcu_gen.errors import McuGenError, listing
from mcu_gen.folder import Build
from mcu_gen.graph import accuracy, reference
from mcu_gen.graph.ops import Graph
from mcu_gen.graph.reference import Stimulus
from mcu_gen.harness.engine import Engine, Samples, checksum, mel_codes
from mcu_gen.harness.native import host_library
from mcu_gen.harness.reading import expected_utterances, wrong_phrases, wrong_texts
from mcu_gen.manifest import CheckSentence, Manifest, PhraseCheck
from mcu_gen.mel import log_mel, read_wav
from mcu_gen.progress import progress
from mcu_gen.verification import marks
from mcu_gen.verification.compressed import built_graph, measure_compression
from mcu_gen.verification.drift import first_drift, layer_snrs, least_accurate
from mcu_gen.verification.rate import frame_samples, image_db, passband
from mcu_gen.verification.result import HostCheck, Sentence
from mcu_gen.voices import Voice, load_voice
from mcu_gen.voices.config_types import Config

_PROBE = 1  # the built-in sentence whose layers are compared

log = logging.getLogger(__name__)


@one_blas_thread()
def verify_on_host(build: Build, wav: str | Path | None = None) -> HostCheck:
    """Compile the build's C for the host and check it on sentences that did not calibrate it."""
    manifest, voice = build.manifest, load_voice(build.voice)
    if voice.digest != manifest.voice_digest:
        raise McuGenError(f"{build.voice} is not the voice that was built. Build again.")
    failures = list(_edits(build))
    try:
        graph, engine = built_graph(build, voice), Engine(build)
    except McuGenError as error:
        raise McuGenError(" ".join([*failures, str(error)])) from error
    results = [
        _compare(text, graph, engine, stimulus)
        for text, stimulus in progress(_stimuli(manifest, voice, wav), "Verifying")
    ]
    probe = results[_PROBE].stimulus
    codes = engine.trace(lambda: _run(engine, probe))
    snrs = layer_snrs(
        built_graph(build, voice, manifest.sample_rate), probe, manifest.program["layers"], codes
    )

    missed = list(marks.missed(results, waveform=not graph.synthesis))
    accepted = missed if manifest.accept_inaccurate else []
    faults = [*marks.faults(results, manifest.checksums), *([] if accepted else missed)]
    if (drift := first_drift(snrs, manifest.layer_snrs)) or faults:
        faults.append(drift or least_accurate(snrs))
    if difference := measure_compression(build, voice):
        faults += missed_marks(difference)
    failures += [*_reading_faults(build), *faults]
    return HostCheck(results, snrs, failures, accepted, difference=difference)


def warn_of_departures(build: Build, check: HostCheck) -> None:
    """Log what passes, but is not the usual build: missed marks and edited firmware."""
    if check.caveat:
        log.warning("%s", check.caveat)
    if names := build.edited("firmware"):
        log.warning(
            "Edited: %s. Flashed by mcu-gen, this firmware reports the id %s in place of %s.",
            *(listing(names), build.firmware_id, build.manifest.build_id),
        )


def check_sentences(config: Config, phrases: Sequence[PhraseCheck]) -> list[CheckSentence]:
    """Return the built-in sentences, and each phrase that has an id which those before it lack."""
    chosen = sentence_ids(config, sentences.CHECK)
    reached = set[int]().union(*chosen.values())
    for check in phrases:
        for number, ids in enumerate(expected_utterances(check), 1):
            if not reached.issuperset(ids):
                chosen[f"Phrase {check['phrase']}, part {number}"] = ids
                reached.update(ids)
    return [{"text": text, "ids": bytes(ids).hex()} for text, ids in chosen.items()]


def _edits(build: Build) -> Iterator[str]:
    if names := build.edited("src"):
        yield (
            f"Changed since the build: {listing(names)}. Restore each, or move it away and run "
            "`mcu-gen build` again."
        )


def _reading_faults(build: Build) -> Iterator[str]:
    manifest = build.manifest
    if manifest.phrase_checks and (
        wrong := wrong_phrases(
            host_library(build), manifest.prefix, manifest.phrases, manifest.phrase_checks
        )
    ):
        yield f"These phrases do not give the ids of their text: {listing(wrong)}."
    if manifest.text and (
        wrong := wrong_texts(host_library(build), manifest.prefix, manifest.text["checks"])
    ):
        yield f"The build does not read this text as the host does: {wrong[0]!r}."


def _stimuli(
    manifest: Manifest, voice: Voice, wav: str | Path | None
) -> list[tuple[str, Stimulus]]:
    stored = {each["text"]: tuple(bytes.fromhex(each["ids"])) for each in manifest.check_sentences}
    texts = stored or sentence_ids(voice.config, format_1.SENTENCES)
    if not manifest.is_vocoder:
        if wav is not None:
            raise McuGenError("Only a vocoder can be checked on a recording. Leave out --wav.")
        return [(text, Stimulus(np.array(ids))) for text, ids in texts.items()]
    mels = dict(zip(texts, spoken_mels(voice, texts.values()), strict=True))
    if wav is not None:
        recording = read_wav(wav, voice.config["sample_rate"])
        mels[Path(wav).name] = log_mel(recording, voice).astype(float)
    return [(text, Stimulus(mel=mel)) for text, mel in mels.items()]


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
    # The reference is always the whole voice at its own rate, through an ideal filter.
    whole = reference.synthesize(graph, stimulus)
    rates = graph.sample_rate, engine.build.manifest.sample_rate
    whole = whole if rates[0] == rates[1] else exact_resample(whole, *rates)
    # A wrong length fails by itself. The other figures are still worth having.
    padded = np.pad(samples / 32768, (0, max(len(whole) - len(samples), 0)))[: len(whole)]
    expected, actual = passband(whole, *rates), passband(padded, *rates)
    frames = accuracy.audible_frame_snrs(expected, actual, frame_samples(*rates))
    power, reference_power = float(actual @ actual), max(float(expected @ expected), 1e-30)
    return Sentence(
        text,
        stimulus,
        whole,
        samples,
        frame_snr=float(np.median(frames)),
        snr=accuracy.snr(expected, actual),
        correlation=float(actual @ expected) / max(power * reference_power, 1e-60) ** 0.5,
        level=(power / reference_power) ** 0.5,
        images=image_db(padded, *rates),
        audible_frames=len(frames),
        poor_frames=int(np.sum(frames < marks.POOR_FRAME_SNR)),
        other_durations=int(np.sum(misses > 0.5)),
        wrong_durations=int(np.sum(misses > 0.5 + marks.DURATION_MARGIN)),
        input_checksum=f"{zlib.crc32(given):08x}",
        checksum=f"{checksum(samples):08x}",
    )
