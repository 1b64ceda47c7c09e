"""The server's limits, and its refusals."""

import time

from hanafuda_env import HanafudaError

MAX_MESSAGE_BYTES = 2048  # also a request's body
MAX_RECORD_BYTES, MAX_RECORD_ROUNDS = 131_072, 48  # of a record to open; 12 rounds take about 10 kB
MAX_TABLES, MAX_FINISHED = 2000, 10_000  # the first counts those that wait or are in play
MAX_CHECKPOINTS = 64
MAX_SOCKETS_PER_SEAT = 4
MAX_UNSENT = 512  # messages to a socket that does not read them
MAX_NAME_LENGTH = 32
MAX_ROUNDS = 12
MAX_CLOCK_SECONDS = 3600
SECONDS_TO_READ_A_SCORE = 20  # added to the clock for a seat's first move of a round
SECONDS_TO_SIT = 10
AWAY_SECONDS = 30  # before the others may go on without a player
PING_SECONDS = 5  # between the server's pings; uvicorn gives a socket 20 to answer
LOCK_SECONDS = 5  # for which a change waits for another program's lock on the database
WAITING_SECONDS, PLAYING_SECONDS = 3600, 7 * 86400  # for which an empty table is kept: in the lobby; else
CROWDED_SECONDS = 86400  # the same on a full server

# Rate limits: per second, and the largest burst.
MESSAGES = 30, 300  # on one socket
REQUESTS = 30, 1500  # from one address, new sockets included
NEW_TABLES = 0.2, 300  # from one address
_MAX_ADDRESSES = 10_000


class Refusal(HanafudaError):
    def __init__(self, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.status = status


class RateLimit:
    """A token bucket for each key."""

    def __init__(self, what: str, per_second: float, burst: int) -> None:
        self._what, self._per_second, self._burst = what, per_second, burst
        self._buckets: dict[str, tuple[float, float]] = {}

    def spend(self, key: str = "") -> None:
        now = time.monotonic()
        left, then = self._buckets.pop(key, (self._burst, now))
        left = min(self._burst, left + (now - then) * self._per_second)
        self._buckets[key] = left - (left >= 1), now
        if len(self._buckets) > _MAX_ADDRESSES:
            del self._buckets[next(iter(self._buckets))]
        if left < 1:
            raise Refusal(f"Too many {self._what}: the limit is {self._per_second * 60:g} a minute.", 429)
