"""Board against the real firmware, through pyserial."""

import dataclasses
import random
import threading
import zipfile
import zlib
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from library_rig import said
from link_rig import OTHER, SHORT, sounding
from mcu_gen.devices.connect import connect
from mcu_gen.errors import McuGenError
from mcu_gen.folder import open_build
from mcu_gen.harness.engine import Engine
from mcu_gen.host_tools import board as board_module
from mcu_gen.host_tools import link
from mcu_gen.host_tools.board import Board, Stopped
from mcu_gen.host_tools.ports import open_port
from mcu_gen.host_tools.protocol import (
    Chime,
    Destination,
    FrameReader,
    Kind,
    Pause,
    Say,
    Speak,
    Tone,
)
from mcu_gen.options import Options
from mcu_gen.text import Frontend
from mcu_gen.verification.board import check_board
from tools import ROOT, require_emulator

BOOT_TEXT = b"ets Jun  8 2016 00:22:57\r\n\r\nrst:0x1 (POWERON_RESET)\r\n\0\xff\x80\xe0load:0x3fff"


def kind_of(frame):
    return FrameReader().feed(frame)[0].kind


def fetched(board, jobs):
    return np.concatenate([report.audio for report in board.run(jobs, Destination.HOST)])


@pytest.fixture
def quick_resends(monkeypatch):
    monkeypatch.setattr(link, "RESEND_AFTER_S", 0.002)


@pytest.mark.emulator
@pytest.mark.parametrize("target", ["esp32", "cortex-m4", "esp32c3"])
def test_emulated_audio_equals_the_hosts(starter_build, target):
    build = starter_build(target)
    require_emulator(build.target.core)
    if text := build.manifest.text:  # emulated speech is slow, so the board reads a short text
        ids = bytes(Frontend(build.manifest.voice_config).ids("Go 2.")).hex()
        checks = [{"text": "Go 2.", "ids": [ids], "pauses_ms": [0, 0]}]
        build = replace(build, manifest=replace(build.manifest, text=text | {"checks": checks}))
    options = Options(speed=120, volume=150, seed=0xFFFF_0A0D)
    with connect(build, emulate=True) as board:
        assert_array_equal(board.render(OTHER, options), Engine(build).speak(OTHER, options))
        check = check_board(board, build, [SHORT, OTHER])
        with pytest.raises(McuGenError, match="no audio output"):
            board.speak(SHORT)
    assert check.passed
    assert len(check.texts) == bool(text)
    assert check.real_time_factor is None
    assert check.instructions_per_second > 1e6


def test_a_build_with_a_prefix_runs(small_build):
    build = small_build("host", prefix="door", text="40K")
    with connect(build, emulate=True) as board:
        assert_array_equal(board.render(SHORT), Engine(build).speak(SHORT))


def test_ten_minutes_of_text_play_with_nothing_lost_repeated_or_reordered(rig):
    manifest = rig.build.manifest
    text = " ".join(f"Sensor {n} in the hall reads {n * 7} degrees." for n in range(1, 400))
    spoken = []

    def jobs():
        for utterance in Frontend(manifest.voice_config).utterances(text):
            if sum(map(len, spoken)) > 600 * manifest.sample_rate:
                return
            spoken.append(rig.engine.speak(utterance.ids))
            yield Speak(utterance.ids)
        pytest.fail("the text is too short")

    reports = list(rig.board().run(jobs()))
    assert [report.checksum for report in reports] == [zlib.crc32(audio) for audio in spoken]
    assert np.array_equal(sounding(rig.played()), sounding(np.concatenate(spoken)))


def test_queued_jobs_play_without_gaps_and_are_heard_before_their_report(rig):
    short, other = rig.engine.speak(SHORT), rig.engine.speak(OTHER)
    jobs = [Speak(OTHER), Speak(SHORT), Pause(777), Speak(OTHER)] * 4
    reports = list(rig.board(pace=4).run(jobs))
    expected = np.concatenate([other, short, np.zeros(777, np.int16), other] * 4)
    assert_array_equal(np.trim_zeros(rig.played()), np.trim_zeros(expected))
    assert not any(report.underruns for report in reports)


def test_the_tone_is_a_clean_440_hz(rig):
    board = rig.board()
    assert board.tone(1.0).samples == board.info.sample_rate
    audio = fetched(board, [Tone(board.info.sample_rate)])
    assert_array_equal(sounding(rig.played()), sounding(audio))
    spectrum = np.abs(np.fft.rfft(audio * np.hanning(len(audio))))
    assert spectrum.argmax() == 440
    assert spectrum[500:].max() < spectrum.max() / 500
    assert 8000 < audio.max() <= 8192


def test_a_slow_board_buffers_fades_to_silence_and_says_so(rig, caplog):
    board = rig.board(samples_per_poll=512)
    report = board.tone(3.0)
    played = np.trim_zeros(rig.played())
    assert "slower than real time" in caplog.text
    edges = np.flatnonzero(np.diff(np.convolve(played != 0, np.ones(50)) > 0))
    starts, ends = [0, *edges[1::2]], edges[::2]
    assert report.underruns == len(starts) - 1 > 0
    assert all(end - start >= 8192 for start, end in zip(starts[1:-1], ends[1:], strict=False))
    assert all(np.abs(played[end - 55 : end]).max() < 500 for end in ends[: report.underruns])


def test_requests_stay_within_the_boards_buffer(rig):
    cable, sizes = rig.cable(input_bytes=64), []
    cable.outward = lambda frame: sizes.append(len(frame)) or frame
    board = rig.board(cable)
    for count in (43, 44, 52, 53, board.info.max_tokens):
        ids = np.arange(count) % 40 + 3
        (report,) = board.run([Speak(ids, Options(speed=200))], Destination.NOWHERE)
        assert report.checksum == zlib.crc32(rig.engine.speak(ids.tolist(), Options(speed=200)))
    assert max(sizes) == 64


@pytest.mark.parametrize(
    ("ids", "message"), [([], "not 0"), ([1] * 999, "not 999"), ([1, 300, 5, 2], "not 300")]
)
def test_bad_ids_are_refused_and_the_board_goes_on(rig, ids, message):
    board = rig.board()
    with pytest.raises(McuGenError, match=message):
        board.speak(ids)
    assert_array_equal(board.render(SHORT), rig.engine.speak(SHORT))


def test_the_handshake_outlasts_boot_text_and_a_3_s_boot(rig):
    cable, booted = rig.cable(), threading.Event()
    cable.outward = lambda frame: frame if booted.is_set() else b""
    cable.inward = lambda frame: BOOT_TEXT + frame
    threading.Timer(3.0, booted.set).start()
    assert_array_equal(rig.board(cable).render(SHORT), rig.engine.speak(SHORT))


@pytest.mark.parametrize("direction", ["outward", "inward"])
def test_the_link_recovers_from_noise_at_every_offset(rig, quick_resends, direction):
    cable = rig.cable()
    board = rig.board(cable)
    longest = Kind.SPEAK if direction == "outward" else Kind.AUDIO
    offset, size, spared = 0, 1, False

    def spoil(frame):
        nonlocal offset, size, spared
        if kind_of(frame) != longest or len(frame) < size:
            return frame
        size, spared = len(frame), not spared
        if spared:
            return frame
        offset += 1
        return frame[: offset - 1] + (b"\0", b"\xa5", BOOT_TEXT)[offset % 3] + frame[offset - 1 :]

    setattr(cable, direction, spoil)
    expected = rig.engine.speak(SHORT)
    while offset <= size:
        assert_array_equal(board.render(SHORT), expected)
    assert size > (20 if direction == "outward" else 512)


def test_dropped_damaged_repeated_and_late_frames_change_nothing(rig, quick_resends):
    chance = random.Random(1)

    def spoiler():
        history = []

        def spoil(frame):
            history.append(frame)
            flipped = bytearray(frame)
            flipped[chance.randrange(len(frame))] ^= 1 << chance.randrange(8)
            late = chance.choice(history[-20:]) + frame
            return chance.choice([b"", bytes(flipped), frame * 2, late, frame, frame])

        return spoil

    cable = rig.cable(input_bytes=64)
    board = rig.board(cable)
    cable.outward, cable.inward = spoiler(), spoiler()
    jobs = [Speak(SHORT), Speak(OTHER * 9, Options(speed=200)), Speak(OTHER)]
    expected = np.concatenate([rig.engine.speak(job.ids, job.options) for job in jobs])
    assert_array_equal(fetched(board, jobs), expected)
    list(board.run(jobs))
    assert_array_equal(sounding(rig.played()), sounding(expected))


def reset_when(rig, cable, is_due):
    """Put a freshly started board on the cable after each answer for which is_due(frame) holds."""

    def inward(frame):
        if not is_due(frame):
            return frame
        cable.serial.close()
        cable.serial = open_port(rig.start())
        return frame[: len(frame) // 2] + BOOT_TEXT

    cable.inward = inward


def test_a_reset_in_mid_utterance_loses_no_returned_audio(rig, caplog):
    cable, blocks = rig.cable(), []
    board = rig.board(cable)
    due = len(rig.engine.speak(SHORT)) // 256 + 5
    reset_when(
        rig, cable, lambda frame: len(frame) > 512 and (blocks.append(1) or len(blocks) == due)
    )
    expected = np.concatenate([rig.engine.speak(ids) for ids in (SHORT, OTHER, SHORT)])
    assert_array_equal(fetched(board, map(Speak, (SHORT, OTHER, SHORT))), expected)
    assert "restarted" in caplog.text


def test_after_a_reset_only_unfinished_jobs_play(rig):
    cable = rig.cable(pace=2)
    reports = rig.board(cable).run(map(Speak, (SHORT, OTHER * 5, SHORT)))
    next(reports)
    first = rig.recording
    reset_when(rig, cable, lambda frame: rig.recording == first)
    assert len(list(reports)) == 2
    expected = np.concatenate([rig.engine.speak(OTHER * 5), rig.engine.speak(SHORT)])
    assert_array_equal(sounding(rig.played()), sounding(expected))


def test_returned_audio_that_fails_the_boards_checksum_is_refused(rig):
    cable = rig.cable()
    board = rig.board(cable)

    def change_a_sample(frame):
        (answer,) = FrameReader().feed(frame)
        if answer.kind == Kind.AUDIO and len(answer.body) > 4:
            body = answer.body[:-1] + bytes([answer.body[-1] ^ 1])
            return dataclasses.replace(answer, body=body).encode()
        return frame

    cable.inward = change_a_sample
    with pytest.raises(McuGenError, match="does not match its own checksum"):
        board.render(SHORT)


@pytest.mark.parametrize("repeat", [False, True])
def test_an_alarm_interrupts_a_full_queue_and_each_report_names_its_job(rig, repeat):
    long, alarm = Speak(OTHER * 6, repeat=repeat), Speak(SHORT, priority=2)
    chime, others = Chime(priority=2), [Pause(n) for n in range(1, 8)]

    def jobs():
        yield from (long, *others)
        while not rig.played().any():
            yield None
        yield from (chime, alarm)

    reports = list(rig.board(pace=2).run(jobs()))
    order = [chime, alarm, long] if repeat else [long, chime, alarm]
    assert [report.job for report in reports] == order + others
    assert [report.job for report in reports if report.dropped] == ([] if repeat else [long])
    again = rig.engine.speak(long.ids)[: None if repeat else 0]
    ending = sounding(np.concatenate([rig.engine.speak(SHORT), again]))
    assert_array_equal(sounding(rig.played())[-len(ending) :], ending)
    assert not repeat or reports[2].checksum == zlib.crc32(again)


def test_the_board_reads_text_as_the_host_does(rig):
    board, text = (
        rig.board(input_bytes=64),
        "Dr. Lee paid $4.50 at the café. Is it 7:05 or 8:15? Go!",
    )
    expected = Frontend(rig.build.manifest.voice_config).utterances(text)
    assert board.reads_text()
    assert board.text_ids(text) == [utterance.ids for utterance in expected]
    report = board.say(text, Options(speed=150))
    assert report.checksum == zlib.crc32(said(rig.build, text, speed=150))
    assert (report.skipped, board.say("Go 你好").skipped, board.say("").samples) == (0, 2, 0)
    with pytest.raises(McuGenError, match="800 bytes of text at a time, not 802"):
        board.say("é" * 401)


def test_long_texts_wait_for_room_in_the_queue(rig):
    jobs = [Say(word.ljust(800)) for word in ("One", "Two", "Three", "Four", "Five")]
    expected = np.concatenate([said(rig.build, job.text) for job in jobs])
    assert_array_equal(fetched(rig.board(), jobs), expected)


def test_a_build_with_no_reader_says_so(small_build):
    with connect(small_build(text="none"), emulate=True) as board:
        assert not board.reads_text()
        with pytest.raises(McuGenError, match=r"reads no text.*--text all"):
            board.say("Hello")


@pytest.mark.emulator
def test_the_first_firmware_speaks_and_names_what_it_lacks(tmp_path):
    with zipfile.ZipFile(ROOT / "tests" / "data" / "build-format-1.zip") as archive:
        archive.extractall(tmp_path)
    build = open_build(tmp_path)
    require_emulator(build.target.core)
    with connect(build, emulate=True) as board:
        assert not board.reads_text()
        for job in (Say("Hello"), Chime(), Speak(SHORT, priority=1)):
            with pytest.raises(McuGenError, match=r"too old.*mcu-gen flash"):
                list(board.run([job], Destination.NOWHERE))
        assert_array_equal(board.render(SHORT), Engine(build).speak(SHORT))


def test_a_board_that_keeps_resetting_is_given_up(rig):
    cable = rig.cable(pace=1)
    board = rig.board(cable)
    reset_when(rig, cable, lambda frame: kind_of(frame) == Kind.AUDIO)
    with pytest.raises(McuGenError, match="keeps restarting"):
        board.speak(OTHER * 30)


def test_a_stalled_output_is_no_hang(rig, monkeypatch):
    monkeypatch.setattr(board_module, "STALL_S", 0.1)
    cable = rig.cable(pace=1)
    board = rig.board(cable)

    def freeze(frame):
        (answer,) = FrameReader().feed(frame)
        stuck = dataclasses.replace(answer, body=bytes(4))
        return stuck.encode() if answer.kind == Kind.AUDIO else frame

    cable.inward = freeze
    with pytest.raises(McuGenError, match="stalled"):
        board.tone(60)


def test_stop_fades_out_within_100_ms_of_audio(rig):
    cable, played_at_stop = rig.cable(pace=1), []
    board = rig.board(cable)

    def outward(frame):
        cable.serial.write(frame)
        if kind_of(frame) == Kind.STOP:
            played_at_stop.append(rig.recording.stat().st_size // 2)

    cable.outward = outward
    stopper = threading.Timer(0.5, board.stop)
    stopper.start()
    with pytest.raises(Stopped):
        list(board.run([Tone(10**6)] * 3))
    stopper.join()
    list(board.run([Pause(board.info.sample_rate // 2)]))
    played = np.trim_zeros(rig.played(), "b").astype(int)
    assert len(played) - played_at_stop[0] <= board.info.sample_rate // 10
    assert np.abs(np.diff(played, append=0)).max() < 1000  # the tone's own steepest step is 944


@pytest.mark.parametrize("lost", [False, True])
def test_ctrl_c_stops_the_board_even_in_mid_request(rig, lost):
    cable = rig.cable(pace=1)
    board = rig.board(cable)

    def interrupt(frame):
        if not rig.played().any():
            return frame
        cable.outward = lambda frame: frame
        cable.serial.write(frame[:4] if lost else frame)
        raise KeyboardInterrupt

    cable.outward = interrupt
    with pytest.raises(KeyboardInterrupt):
        board.tone(60)
    assert rig.falls_silent()


def test_a_board_with_another_voice_is_refused(rig):
    manifest = dataclasses.replace(rig.build.manifest, voice_name="amy", voice_digest="0" * 64)
    other = dataclasses.replace(rig.build, manifest=manifest)
    with (
        pytest.raises(McuGenError, match=r"voice starter .* amy"),
        connect(other, port=rig.start()),
    ):
        pass


def test_check_board_passes_the_right_audio_and_fails_other_audio(rig):
    cable = rig.cable()
    board = rig.board(cable)
    check = check_board(board, rig.build, [SHORT, OTHER])
    assert check.passed
    assert check.real_time_factor > 0
    assert not check_board(board, rig.build, []).passed

    def change_last_id(frame):
        (request,) = FrameReader().feed(frame)
        if request.kind == Kind.SPEAK and request.body.endswith(bytes(OTHER)):
            return dataclasses.replace(request, body=request.body[:-1] + b"\x16").encode()
        return frame

    cable.outward = change_last_id
    check = check_board(board, rig.build, [SHORT, OTHER])
    assert [utterance.passed for utterance in check.utterances] == [True, False]
    assert not check.passed


def test_board_opens_by_url(rig):
    with Board.open(rig.start() + ",baud=921600,dtr=0") as board:
        assert board.speak(SHORT).checksum == zlib.crc32(rig.engine.speak(SHORT))
