"""`verify`: the C against the float reference, and a core or board against the host."""

from pathlib import Path

from mcu_gen.commands.bench import bench
from mcu_gen.devices.connect import connect
from mcu_gen.folder import Build, open_build
from mcu_gen.verification.board import BoardCheck, UtteranceCheck, check_board
from mcu_gen.verification.host import verify_on_host, warn_of_departures
from mcu_gen.verification.result import Sentence, Verification


def verify(
    build: Build | str | Path | None = None,
    *,
    emulate: bool = False,
    port: str | None = None,
    wav: str | Path | None = None,
) -> Verification:
    """Check a build, by default the newest, on sentences that did not calibrate it.

    With `emulate` or a `port`, the emulated core or the board must also give the host's checksums.
    A vocoder is also checked on the log-mel of `wav`.
    """
    build = open_build(build)
    host = verify_on_host(build, wav)
    warn_of_departures(build, host)
    board = _check_board(build, host.sentences, emulate, port) if emulate or port else None
    failures = [*host.failures, *(board.failures if board else [])]
    edited = build.edited("firmware")
    return Verification(
        host.sentences,
        host.layer_snrs,
        failures,
        host.accepted,
        board,
        edited,
        difference=host.difference,
    )


def _check_board(
    build: Build, results: list[Sentence], emulate: bool, port: str | None
) -> BoardCheck:
    if build.manifest.is_vocoder and not port:
        # It has no firmware. The benchmark brings frames of its own, and raises on a difference.
        counted = bench(build, utterances=["short"])
        run = counted.utterances["short"]
        same = UtteranceCheck(run.samples, run.checksum, run.checksum)
        return BoardCheck([same], counted.kernels, None, run.per_second)
    with connect(build, port=port, emulate=emulate) as board:
        return check_board(board, build, [result.stimulus.ids.tolist() for result in results])
