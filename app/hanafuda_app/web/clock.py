"""A table's move clock."""

import asyncio
import time
from collections.abc import Callable

from hanafuda_app.web.limits import Refusal


class Clock:
    def __init__(self) -> None:
        self._deadline: float | None = None
        self._timer: asyncio.TimerHandle | None = None

    @property
    def seconds_left(self) -> float | None:
        """None while it stands."""
        return None if self._deadline is None else max(0.0, round(self._deadline - time.monotonic(), 1))

    def start(self, seconds: float, run_out: Callable[[], None]) -> None:
        def ring() -> None:
            try:
                run_out()
            except Refusal:  # it could not be stored
                self._timer = asyncio.get_running_loop().call_later(1, ring)

        self.stop()
        self._deadline = time.monotonic() + seconds
        self._timer = asyncio.get_running_loop().call_later(seconds, ring)

    def stop(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._deadline = self._timer = None
