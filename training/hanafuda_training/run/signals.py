"""Ctrl-C and SIGTERM as requests to save and end. A scheduler's SIGTERM may arrive by several routes."""

import contextlib
import signal
import threading
from collections.abc import Callable, Iterator


@contextlib.contextmanager
def _handling(number: int, handler: Callable[[int, object], None]) -> Iterator[None]:
    with contextlib.ExitStack() as undo:
        if threading.current_thread() is threading.main_thread():
            undo.callback(signal.signal, number, signal.signal(number, handler))
        yield


@contextlib.contextmanager
def stop_requests() -> Iterator[list[int]]:
    """The signals so far. They wait for the update in hand to be saved, but a further Ctrl-C does not."""
    received: list[int] = []

    def request(number: int, frame: object) -> None:
        if number == signal.SIGINT and received:
            raise KeyboardInterrupt
        received.append(number)

    with _handling(signal.SIGINT, request), _handling(signal.SIGTERM, request):
        yield received


@contextlib.contextmanager
def sigterm_interrupts() -> Iterator[None]:
    """The first SIGTERM does what Ctrl-C does, and later ones leave the clearing up alone."""
    interrupted = False

    def interrupt(number: int, frame: object) -> None:
        nonlocal interrupted
        if not interrupted:
            interrupted = True
            raise KeyboardInterrupt

    with _handling(signal.SIGTERM, interrupt):
        yield
