"""The server's limits, and its refusals."""

import time

from hanafuda_env import HanafudaError

MAX_MESSAGE_BYTES = 2048  # also a request's body
MAX_TABLES = 2000
MAX_CHECKPOINTS = 64
MAX_SOCKETS_A_SEAT = 4
MAX_UNSENT = 512  # messages to a socket that does not read them
LONGEST_NAME = 32
ROUNDS_CAP = 12
SECONDS_TO_SIT = 10
WAITING_SECONDS, PLAYING_SECONDS = 3600, 7 * 86400  # for which a table is kept with nobody at it

# A second's share, and the most that may come at once.
MESSAGES = 30, 300  # on one socket
REQUESTS = 30, 1500  # from one address, new sockets included
NEW_TABLES = 0.2, 300  # from one address
_MOST_ADDRESSES = 10_000


class Refusal(HanafudaError):
    def __init__(self, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.status = status


class Rate:
    """A token bucket for each key."""

    def __init__(self, what: str, a_second: float, at_once: int) -> None:
        self._what, self._a_second, self._at_once = what, a_second, at_once
        self._buckets: dict[str, tuple[float, float]] = {}

    def spend(self, key: str = "") -> None:
        now = time.monotonic()
        left, then = self._buckets.pop(key, (self._at_once, now))
        left = min(self._at_once, left + (now - then) * self._a_second)
        self._buckets[key] = left - (left >= 1), now
        if len(self._buckets) > _MOST_ADDRESSES:
            del self._buckets[next(iter(self._buckets))]
        if left < 1:
            raise Refusal(f"Too many {self._what}: the limit is {self._a_second * 60:g} a minute.", 429)
