"""Makes the signals that end a program unwind it, so that files and boards are left in order."""

import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

# What a closed terminal sends. Windows sends SIGBREAK, and has no SIGHUP.
_HANG_UPS = [getattr(signal, name) for name in ("SIGHUP", "SIGBREAK") if hasattr(signal, name)]


@contextmanager
def unwinding_on_signals() -> Iterator[None]:
    """End on SIGTERM or a closed terminal as on Ctrl-C."""

    def end(number: int) -> None:
        for each in _HANG_UPS:  # the terminal and the shell may each send one
            signal.signal(each, signal.SIG_IGN)
        sys.exit(128 + number)

    with _handling([signal.SIGTERM, *_HANG_UPS], end):
        yield


@contextmanager
def hang_up_deferred() -> Iterator[None]:
    """Finish tidying up first. A terminal that closes ends the input just before it signals."""
    received: list[int] = []
    try:
        with _handling(_HANG_UPS, received.append):
            yield
    finally:
        if received:
            signal.raise_signal(received[0])


@contextmanager
def _handling(numbers: Iterable[int], handle: Callable[[int], None]) -> Iterator[None]:
    # Only the main thread may set handlers, and what `nohup` ignores stays ignored.
    is_main = threading.current_thread() is threading.main_thread()
    previous = {
        number: signal.signal(number, lambda received, _: handle(received))
        for number in numbers
        if is_main and signal.getsignal(number) not in (signal.SIG_IGN, None)
    }
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
