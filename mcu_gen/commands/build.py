"""`build`: from a voice to a checked build folder."""

import hashlib
import logging
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from mcu_gen import __version__
from mcu_gen.blas import one_blas_thread
from mcu_gen.commands.ladder import Ladder
from mcu_gen.commands.phonemize import read_words
from mcu_gen.commands.quantities import parse_flash, parse_ram, parse_rate, parse_text_size
from mcu_gen.commands.reading import Fitted, ReadingOptions
from mcu_gen.compiler import compressed_weights
from mcu_gen.compiler.model import Model
from mcu_gen.compiler.schedule import Extras
from mcu_gen.emit.ecosystems import library_files
from mcu_gen.emit.firmware import firmware_files, firmware_images, links_image
from mcu_gen.emit.micropython import micropython_files
from mcu_gen.emit.prefix import check_prefix
from mcu_gen.emit.program import describe_program
from mcu_gen.emit.render import Files
from mcu_gen.emit.sources import source_files
from mcu_gen.emit.writer import trial_build, write_build
from mcu_gen.errors import McuGenError
from mcu_gen.folder import BUILDS, Build
from mcu_gen.harness.engine import Engine
from mcu_gen.manifest import CheckSentence, CompressionRecord, Manifest
from mcu_gen.storage import claim_free_name, writing_to
from mcu_gen.targets import Target, find_target
from mcu_gen.targets.settings import resolve_settings
from mcu_gen.verification.host import check_sentences, verify_on_host
from mcu_gen.verification.loudness import measure_loudness
from mcu_gen.verification.page import write_page
from mcu_gen.verification.result import HostCheck
from mcu_gen.voices import Voice, load_voice, voice_files

_LOUDNESS_SENTENCES = 4

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Request:
    voice: Voice
    target: Target
    ram: int | None
    flash: int | None
    rate: int
    prefix: str
    settings: dict[str, str]
    reading: ReadingOptions
    g2p: str
    pronunciations: dict[str, str]
    sentences: list[CheckSentence]
    accept_inaccurate: bool


@dataclass(frozen=True)
class _Attempt:
    """One rung of the quantizer's ladder, emitted and checked."""

    manifest: Manifest
    files: Files
    check: HostCheck


@one_blas_thread()
def build(
    target: str,
    voice: str | Path | Voice = "heart-nano",
    out: str | Path | None = None,
    *,
    ram: int | str | None = None,
    flash: int | str | None = None,
    rate: int | str | None = None,
    prefix: str = "tts",
    text: int | str | None = None,
    phrases: str | Path | None = None,
    g2p: str | None = None,
    pronunciations: str | Path | Mapping[str, str] | None = None,
    settings: Mapping[str, object] | None = None,
    accept_inaccurate: bool = False,
) -> Build:
    """Quantize a voice, emit its C and firmware, check it on the host, and write it to `out`.

    `ram` bounds the arena plus the stack, in bytes or as "20K". `flash` bounds all of src/: a voice
    that is too large for it, or for the board, is compressed. `rate` is the sample rate in Hz, by
    default the voice's own. `text` bounds the flash for reading text: "all", a size or "none".
    `phrases` is a CSV file to compile in. Both are read with `g2p` and `pronunciations`. `settings`
    are a board's pins and audio output. A build that fails leaves `out`, by default
    `build/<target>`, as it was. A voice that misses a pass mark fails, and leaves a report page
    beside `out`, unless `accept_inaccurate` is set.
    """
    board, ram, flash = find_target(target), parse_ram(ram), parse_flash(flash)
    text_size = parse_text_size("none" if text is None and flash else text)
    check_prefix(prefix)
    folder = BUILDS / target if out is None else Path(out)
    voice = voice if isinstance(voice, Voice) else load_voice(voice)
    rate = parse_rate(rate, voice.config["sample_rate"])
    resolved = resolve_settings(board, settings, rate)
    g2p, words = g2p or "lexicon", read_words(pronunciations)
    reading = ReadingOptions(voice.config, board, prefix, text_size, phrases, g2p, words)
    sentences = check_sentences(voice.config, reading.least.phrase_checks)
    request = _Request(
        voice=voice,
        target=board,
        ram=ram,
        flash=flash,
        rate=rate,
        prefix=prefix,
        settings=resolved,
        reading=reading,
        g2p=g2p,
        pronunciations=words,
        sentences=sentences,
        accept_inaccurate=accept_inaccurate,
    )

    best, limit = _most_accurate(request)
    if not best.check.passed:
        raise _refusal(best, limit, folder)
    if best.check.caveat:
        log.warning("%s", best.check.caveat)
    manifest, files = best.manifest, best.files
    with trial_build(manifest, files) as trial:
        if not manifest.is_vocoder:
            utterances = [bytes.fromhex(each["ids"]) for each in sentences[:_LOUDNESS_SENTENCES]]
            manifest = replace(manifest, loudness=measure_loudness(Engine(trial), utterances))
        if links_image(board):
            files = files | firmware_images(trial.path, trial.manifest)
    return write_build(folder, _with_accuracy(manifest, best.check), files)


def _most_accurate(request: _Request) -> tuple[_Attempt, str]:
    """Return the first rung that meets the marks, or else the best and what ended the climb."""
    least = request.reading.least
    text_bytes = least.reader_bytes if least.record else 0
    ladder = Ladder(request.voice, request.rate, request.target, request.flash, text_bytes)

    # Text beyond the least only fills what a model leaves free, so it decides nothing here.
    def fit_least(model: Model) -> Fitted:
        return request.reading.fit_least(model, request.ram, Extras(request.rate))

    def size_of(model: Model) -> int:
        return fit_least(model).cost.flash_bytes

    # Refuse before the long work, if compressing cannot help.
    _require_room(request, fit_least(ladder.sketch), check_flash=ladder.is_hopeless(size_of))
    attempts: list[_Attempt] = []
    limit = ""
    models = ladder.models(size_of, request.sentences)
    while True:
        try:
            if (model := next(models, None)) is None:
                break
            manifest, files = _emit(request, model, ladder.limit)
        except McuGenError as error:
            if not attempts:
                raise
            limit = f" A more accurate form does not fit: {error}"
            break
        with trial_build(manifest, files) as trial:
            attempts.append(_Attempt(manifest, files, check := verify_on_host(trial)))
        if check.passed and not check.accepted:
            return attempts[-1], limit
    return max(attempts, key=lambda each: each.check.summary["worst_frame_snr_db"]), limit


def _refusal(attempt: _Attempt, limit: str, folder: Path) -> McuGenError:
    beside = folder if folder.name not in ("", "..") else folder.resolve()
    with writing_to(beside.parent):
        beside.parent.mkdir(parents=True, exist_ok=True)
        page = claim_free_name(beside.parent / f"{beside.name}-report.html")
    write_page(Build(folder, attempt.manifest), attempt.check, page)
    return McuGenError(
        f"{attempt.manifest.voice_name} is not accurate enough in integers. "
        f"{' '.join(attempt.check.failures)}{limit}\nListen to it in {page}. If it sounds right, "
        "build it anyway with --accept-inaccurate. Or build with --voice starter."
    )


def _require_room(request: _Request, fitted: Fitted, check_flash: bool = True) -> None:
    target = request.target if check_flash else replace(request.target, flash_bytes=None)
    if shortfall := fitted.cost.shortfall(target):
        advice = "`mcu-gen inspect` lists the targets that hold it."
        if fitted.text.record:
            size = fitted.text.reader_bytes
            advice = f"Reading text takes {size:,}: give a smaller --text. {advice}"
        raise McuGenError(f"{request.voice.name} needs {shortfall}. {advice}")


def _emit(request: _Request, model: Model, limit: int | None) -> tuple[Manifest, Files]:
    voice, target = request.voice, request.target
    fitted = request.reading.fit(model, request.ram, Extras(request.rate))
    _require_room(request, fitted)
    text, plan, constants, cost = fitted
    files = source_files(model, plan, constants, voice.digest, request.prefix)
    files |= text.files
    compression = None
    if model.compression and limit:
        files[compressed_weights.FILE] = model.compression.weights
        compression = CompressionRecord(
            limit_bytes=limit,
            bits_a_weight=model.compression.bits_a_weight,
            difference=model.compression.difference,
        )
    manifest = Manifest(
        generator=__version__,
        build_id=_build_id({}),
        target=target.name,
        prefix=request.prefix,
        voice_name=voice.name,
        voice_digest=voice.digest,
        voice_licence=voice.licence,
        voice_config=voice.config,
        sample_rate=request.rate,
        max_tokens=model.graph.timing.max_tokens if model.graph.timing else 0,
        arena_bytes=plan.arena_bytes,
        weight_bytes=cost.weight_bytes,
        settings=request.settings,
        phrases=list(text.slots),
        text=text.record,
        program=describe_program(model, plan, constants),
        ram=request.ram,
        flash=request.flash,
        compression=compression,
        g2p=request.g2p,
        pronunciations=request.pronunciations,
        accept_inaccurate=request.accept_inaccurate,
        check_sentences=request.sentences,
        phrase_words=text.phrase_words,
        phrase_checks=text.phrase_checks,
        estimates=cost.estimates(target),
    )

    def with_projects(manifest: Manifest) -> Files:
        library = files | library_files(manifest, files, model.graph.timing, text.slots)
        module = micropython_files(manifest, library, text.slots)
        return library | module | firmware_files(manifest, library)

    # The firmware holds the id, so the id covers the firmware as it is with a placeholder.
    manifest = replace(manifest, build_id=_build_id(with_projects(manifest)))
    files = with_projects(manifest)
    return manifest, files | {f"voice/{name}": data for name, data in voice_files(voice).items()}


def _build_id(files: Files) -> str:
    flashed = sorted(name for name in files if name.startswith(("src/", "firmware/")))
    return hashlib.sha256(b"".join(files[name] for name in flashed)).hexdigest()[:16]


def _with_accuracy(manifest: Manifest, report: HostCheck) -> Manifest:
    return replace(
        manifest,
        accuracy=report.summary,
        layer_snrs=report.layer_snrs,
        checksums={sentence.input_checksum: sentence.checksum for sentence in report.sentences},
    )
