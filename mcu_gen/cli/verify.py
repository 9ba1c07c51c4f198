"""`mcu-gen verify`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mcu_gen.cli._common import (
    build_argument,
    emulate_option,
    json_option,
    port_option,
    print_json,
    print_table,
)

if TYPE_CHECKING:
    from mcu_gen.verification.board import BoardCheck
    from mcu_gen.verification.result import Verification

_WIDTH = 36
_SENTENCE_FIELDS = "text frame_snr snr correlation level other_durations checksum"


@click.command()
@build_argument
@emulate_option
@port_option
@click.option("--wav", metavar="F", type=Path, help="Also take this recording through a vocoder.")
@click.option("--report", "page", metavar="F.html", type=Path, help="Write a page to see and hear.")
@json_option
def command(
    folder: Path | None,
    emulate: bool,
    port: str | None,
    wav: Path | None,
    page: Path | None,
    as_json: bool,
) -> None:
    """Check the C against the float reference, and a board against the host."""
    from mcu_gen.commands.verify import verify
    from mcu_gen.folder import open_build
    from mcu_gen.verification.page import write_page

    build = open_build(folder)
    report = verify(build, emulate=emulate, port=port, wav=wav)
    if page:
        write_page(build, report, page)
    if as_json:
        print_json(_facts(report))
    else:
        _print_report(report)
    if not report.passed:
        raise click.ClickException(" ".join(report.failures))


def _facts(report: "Verification") -> dict[str, Any]:
    return {
        "passed": report.passed,
        "failures": report.failures,
        "accepted": report.accepted,
        "compression": report.difference,
        "edited_firmware": report.edited_firmware,
        **report.summary,
        "sentences": [
            {name: getattr(sentence, name) for name in _SENTENCE_FIELDS.split()}
            for sentence in report.sentences
        ],
        "layer_snrs": report.layer_snrs,
        "board": asdict(report.board) if report.board else None,
    }


def _print_report(report: "Verification") -> None:
    header = ["Sentence", "Samples", "Median frame", "SNR", "Correlation", "Level", "CRC-32"]
    rows = [
        [
            s.text if len(s.text) <= _WIDTH else f"{s.text[: _WIDTH - 3]}...",
            len(s.samples),
            f"{s.frame_snr:.1f} dB",
            f"{s.snr:.1f} dB",
            f"{s.correlation:.5f}",
            f"{s.level:.2%}",
            s.checksum,
        ]
        for s in report.sentences
    ]
    if report.board and len(report.board.utterances) == len(rows):
        header.append("Board")
        for row, check in zip(rows, report.board.utterances, strict=True):
            row.append("same" if check.passed else f"{check.board_checksum:08x}")
    print_table(header, rows, "<" + ">" * (len(header) - 1))
    summary = report.summary
    click.echo(
        f"\nMedian frame SNR {summary['worst_frame_snr_db']} dB in the worst sentence. SNR of the "
        f"median sentence {summary['median_snr_db']} dB. {summary['poor_frame_share']:.1%} of "
        "frames are poor."
    )
    if summary["tokens"]:
        click.echo(f"{summary['other_durations']} of {summary['tokens']} durations differ.")
    if report.difference:
        click.echo(report.compression_note)
    if report.board and report.board.texts:
        same = sum(text.passed for text in report.board.texts)
        click.echo(f"The board reads {same} of {len(report.board.texts)} texts as the host does.")
    if report.board:
        click.echo(_board_speed(report.board))
    if report.passed and report.accepted:
        click.echo("PASS as built, with --accept-inaccurate")
    else:
        click.echo("PASS" if report.passed else "FAIL")


def _board_speed(board: "BoardCheck") -> str:
    if board.real_time_factor is not None:
        return f"Real-time factor {board.real_time_factor:.3f} (measured), {board.kernels} kernels."
    millions = (board.instructions_per_second or 0) / 1e6
    return f"{millions:.1f} M instructions a second of audio (emulated), {board.kernels} kernels."
