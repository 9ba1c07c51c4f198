"""`flash` with stand-ins for the vendors' tools and drives, and the real firmware as the board."""

import re
import threading
from contextlib import ExitStack
from dataclasses import replace
from types import SimpleNamespace

import pytest

from board_rig import for_board, running
from mcu_gen.commands import flash as flash_module
from mcu_gen.commands.flash import flash
from mcu_gen.devices import flashers
from mcu_gen.devices.emulator import compile_firmware, serving
from mcu_gen.emit.firmware import IMAGE
from mcu_gen.errors import McuGenError
from mcu_gen.host_tools import link
from mcu_gen.host_tools.uf2 import to_uf2
from mcu_gen.targets import TARGETS
from tools import cli, require

NUCLEO_PAGE = '<meta http-equiv="refresh" content="0; url=http://mbed.org/device/?code=07400221"/>'
PICO_INFO = "UF2 Bootloader v3.0\nModel: Raspberry Pi RP2\nBoard-ID: RPI-RP2\n"
PICO2_INFO = "UF2 Bootloader v1.0\nModel: Raspberry Pi RP2350\nBoard-ID: RP2350\n"
SILENT = "loop://"


@pytest.fixture(scope="module")
def program(small_build, tmp_path_factory):
    return compile_firmware(small_build(), tmp_path_factory.mktemp("firmware"))


@pytest.fixture
def board(program):
    """The URL of a board that runs the small build."""
    with serving([str(program), "1", "128", "256"]) as url:
        yield url


@pytest.fixture
def build_for(small_build, copy_build, desk, monkeypatch):
    """build_for(target): the small build, relabelled, and taken as verified."""
    monkeypatch.setattr(
        flash_module, "verify_on_host", lambda build: SimpleNamespace(passed=True, caveat="")
    )
    build = copy_build(small_build())
    return lambda target, **fields: replace(
        build, manifest=replace(build.manifest, target=target, **fields)
    )


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(flash_module, "ANSWER_TIMEOUT_S", 0.1)
    monkeypatch.setattr(flashers, "DRIVE_TIMEOUT_S", 0.1)


def usb_port(device, vid, pid):
    return SimpleNamespace(device=device, vid=vid, pid=pid, description="")


@pytest.mark.emulator
def test_a_nucleo_boots_what_was_copied_to_its_drive(starter_build, tmp_path, monkeypatch):
    require("qemu-system-arm")
    build, drive = starter_build("nucleo-f411re"), tmp_path
    (drive / "MBED.HTM").write_text(NUCLEO_PAGE)
    ports, copy = [], flashers.copy_to_drive
    monkeypatch.setattr(flash_module.list_ports, "comports", lambda: ports)
    with ExitStack() as stack:

        def copy_and_boot(image, folder):
            copy(image, folder)
            url = stack.enter_context(running(drive / "firmware.bin", build.target.name))
            ports.append(usb_port(url, 0x0483, 0x374B))

        monkeypatch.setattr(flashers, "copy_to_drive", copy_and_boot)
        result = cli("flash", build.path, "--drive", drive)
    assert (
        result.stdout == f"The board on {ports[0].device} runs build {build.manifest.build_id}.\n"
    )
    assert (drive / "firmware.bin").read_bytes() == (build.path / IMAGE).read_bytes()


def test_a_build_that_fails_on_the_host_is_not_flashed(small_build, copy_build, desk):
    build = copy_build(small_build())
    build = replace(build, manifest=replace(build.manifest, target="esp32"))
    weights = build.src / "tts_weights.c"
    weights.write_text(re.sub(r"-(\d\d,)", r"\1", weights.read_text()))
    desk.install("pio")
    with pytest.raises(McuGenError, match="Nothing was flashed"):
        flash(build, SILENT)
    assert desk.calls() == []


def test_idf_comes_before_platformio_and_prints_to_stderr(build_for, desk, board, capfd):
    desk.install("pio")
    desk.install_idf()
    assert flash(build_for("esp32s3"), f"{board},dtr=0") == board
    idf = ["python", "firmware", str(desk.folder / "idf" / "tools" / "idf.py")]
    assert desk.calls() == [
        [*idf, "-DIDF_TARGET=esp32s3", "build"],
        [*idf, "--port", board, "flash"],
    ]
    printed = capfd.readouterr()
    assert (printed.out, printed.err.count("output of the tool")) == ("", 2)


def test_platformio_uploads_to_the_only_port(build_for, desk, board):
    desk.install("pio")
    desk.ports.append(usb_port(board, 0x10C4, 0xEA60))
    assert flash(build_for("esp32")) == board
    assert desk.calls()[-1][2:] == ["run", "--target", "upload", "--upload-port", board]


def test_esptool_alone_writes_an_image_of_this_build_and_no_other(build_for, desk, board):
    build = build_for("esp32c3")
    image = build.path / "firmware" / "build" / "firmware.bin"
    image.parent.mkdir()
    image.write_text("an older build")
    with pytest.raises(McuGenError, match=r"ESP-IDF is missing.*`pip install platformio intelhex`"):
        flash(build, board)
    image.write_text(build.manifest.build_id)
    with pytest.raises(McuGenError, match='pip install "esptool>=5"'):
        flash(build, board)
    desk.install("esptool")
    flash(build, board)
    arguments = ["--chip", "esp32c3", "--port", board, "write-flash", "@flash_args"]
    assert desk.calls() == [["esptool", "build", *arguments]]


@pytest.mark.parametrize(
    ("action", "calls", "advice"),
    [("sys.exit(1)", 1, "did not compile"), ("sys.exit('upload' in sys.argv)", 2, "hold BOOT")],
)
def test_a_tool_that_fails_ends_the_run(build_for, desk, board, action, calls, advice):
    desk.install("pio", action)
    with pytest.raises(McuGenError, match=advice):
        flash(build_for("esp32"), board)
    assert len(desk.calls()) == calls


def test_old_firmware_is_no_success(build_for, desk, board, impatient, small_build):
    desk.install("pio")
    old = small_build().manifest.build_id
    with pytest.raises(McuGenError, match=f"still runs build {old}. Press RESET"):
        flash(build_for("esp32", build_id="0" * 16), board)


def test_a_silent_board_is_no_success(build_for, desk, impatient, monkeypatch):
    desk.install("pio")
    monkeypatch.setattr(link, "TIMEOUT_S", 0.1)
    with pytest.raises(McuGenError, match=r"It is silent\. Press RESET"):
        flash(build_for("esp32"), SILENT)


def test_a_pico_gets_its_own_drive_and_is_awaited_on_its_own_port(build_for, desk, board):
    desk.install_pico_sdk()
    other = desk.add_file("media/RPI-RP2/INFO_UF2.TXT", PICO_INFO)
    drive = desk.add_file("media/RP2350/INFO_UF2.TXT", PICO2_INFO)
    desk.ports.append(usb_port(SILENT, 0x1A86, 0x7523))
    threading.Timer(0.5, desk.ports.append, [usb_port(board, 0x2E8A, 0x0009)]).start()
    assert flash(build_for("pico2")) == board
    assert (drive / "firmware.uf2").read_bytes() == to_uf2(b"image", TARGETS["pico2"].uf2)
    assert "-DPICO_NO_PICOTOOL=1" in desk.calls()[0]
    assert not (other / "firmware.uf2").exists()
    assert [call[2:4] for call in desk.calls()] == [["-B", "build"], ["--build", "build"]]


def test_a_running_pico_is_restarted_as_a_drive(build_for, desk, board, monkeypatch):
    desk.install_pico_sdk()

    def open_port(device, baud):
        assert (device, baud) == (board, 1200)
        desk.add_file("media/RPI-RP2/INFO_UF2.TXT", PICO_INFO)
        raise McuGenError("it has gone")

    monkeypatch.setattr(flashers, "open_port", open_port)
    flash(build_for("pico"), board)
    assert (desk.folder / "media/RPI-RP2/firmware.uf2").exists()


def test_nothing_is_copied_unless_there_is_exactly_one_board(build_for, desk, impatient):
    desk.install_pico_sdk()
    with pytest.raises(McuGenError, match=r"no RPI-RP2 drive\. Hold BOOTSEL"):
        flash(build_for("pico"), SILENT)
    for name in "ab":
        desk.add_file(f"media/{name}/INFO_UF2.TXT", PICO_INFO)
    with pytest.raises(McuGenError, match="several RPI-RP2 drives"):
        flash(build_for("pico"))
    with pytest.raises(McuGenError, match="no RPI-RP2 drive at"):
        flash(build_for("pico"), drive=desk.folder)
    desk.ports += [usb_port(name, 0x2E8A, 0x000A) for name in "ab"]
    with pytest.raises(McuGenError, match="several boards"):
        flash(build_for("pico"))
    assert not list(desk.folder.rglob("*.uf2"))


def test_a_nucleo_with_no_drive_takes_pyocd(build_for, desk, board, monkeypatch):
    monkeypatch.setattr(flashers, "firmware_images", lambda *build: {IMAGE: b"image"})
    other = desk.add_file("media/NOD_F401RE/MBED.HTM", NUCLEO_PAGE.replace("=0740", "=0720"))
    with pytest.raises(McuGenError, match="pip install pyocd"):
        flash(build_for("nucleo-f411re"), board)
    desk.install("pyocd", "assert open(sys.argv[-1]).read() == 'image'")
    with pytest.raises(McuGenError, match="not the drive of a nucleo-f411re"):
        flash(build_for("nucleo-f411re"), board, other)
    flash(build_for("nucleo-f411re"), board)
    assert [call[2:5] for call in desk.calls()] == [["load", "--target", "stm32f412xe"]]
    assert not (other / "firmware.bin").exists()


def test_a_black_pill_is_written_through_its_serial_port(build_for, desk, board, monkeypatch):
    monkeypatch.setattr(flashers, "firmware_images", lambda *build: {IMAGE: b"image"})
    build = build_for("blackpill-f401cc")
    with pytest.raises(McuGenError, match="pip install stm32loader"):
        flash(build, board)
    desk.install("stm32loader", "assert open(sys.argv[-1]).read() == 'image'")
    with pytest.raises(McuGenError, match="Leave out --drive"):
        flash(build, board, desk.folder)
    assert flash(build, board) == board
    steps = ["--erase", "--write", "--verify", "--go-address", "0x08000000"]
    assert [call[2:-1] for call in desk.calls()] == [["--port", board, *steps]]


def test_edited_firmware_is_awaited_under_an_id_of_its_own(
    small_build, build_for, desk, board, impatient, tmp_path
):
    build = for_board(small_build(), "esp32", tmp_path / "edited")
    with (build.path / "firmware/main/app.c").open("a") as source:
        source.write("/* mine */")
    edited, original = build.firmware_id, build.manifest.build_id
    image = build.path / "firmware/build/firmware.bin"
    image.parent.mkdir()
    image.write_text(original)
    desk.install("esptool")
    with pytest.raises(McuGenError, match="ESP-IDF is missing"):  # that image is of the old code
        flash(build, board)
    image.write_text(edited)
    with pytest.raises(McuGenError, match=f"with build {edited}. It still runs build {original}"):
        flash(build, board)
    assert edited in (build.path / "firmware/main/app_config.h").read_text()


def test_a_bare_core_cannot_be_flashed(build_for):
    with pytest.raises(McuGenError, match="cortex-m4 is not a board"):
        flash(build_for("cortex-m4"))
