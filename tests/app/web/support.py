"""A client of the server, as docs/reference/server.md describes one."""

import json
import random
import time
from urllib.error import HTTPError

import pytest
from websockets.sync.client import connect

from benchmarks.served import call, socket_of
from hanafuda_env.core.records import from_line


class Seat:
    """It keeps every message that it has been sent, but of `presence` only the last."""

    def __init__(self, url, table, token, **options):
        self.url, self.table, self.token, self.received = url, table, token, []
        self.socket = connect(
            socket_of(url, table), proxy=None, ping_interval=None, max_queue=None, **options
        ).__enter__()
        self.seated = self.ask("sit", token=token)
        self.position = None if self.seated.get("waiting", True) else self.receive()

    def again(self):
        return Seat(self.url, self.table, self.token)

    def receive(self, timeout=180):  # a bot may have to be compiled
        while (message := json.loads(self.socket.recv(timeout)))["type"] == "presence":
            self.presence = message
        self.received.append(message)
        self.position = message if message["type"] == "position" else getattr(self, "position", None)
        return message

    def ask(self, kind, **keys):
        self.socket.send(json.dumps({"type": kind, **keys}))
        return self.receive()

    def catch_up(self):
        """Read all that has been sent."""
        message = self.ask("ping")
        while message["type"] != "pong":
            message = self.receive()
        self.received.pop()
        return self

    def next(self, kind):
        while (message := self.receive())["type"] != kind:
            assert message["type"] != "error", message
        return message

    def go_away(self, *others):
        """Until the others have been told."""
        self.socket.close()
        for other in others:
            while other.catch_up().presence["connected"][self.seated["seat"]]:
                time.sleep(0.01)

    def record(self):
        line = call(self.url, f"tables/{self.table}/record", authorization=f"Bearer {self.token}")
        return from_line(json.dumps(line), "the download")

    def own_turn(self):
        while not self.position["moves"] and self.position["winners"] is None:
            self.receive()
        return self.position

    def move(self, action=None):
        action = self.position["moves"][0]["action"] if action is None else action
        return self.ask("move", number=self.position["number"], action=action)


def alone(url, **settings):
    return Seat(url, **call(url, "tables", {"settings": settings}))


def together(url, people=2, **settings):
    host = call(url, "tables", {"name": "Ann", "company": "invitation", "settings": settings})
    guests = [call(url, f"tables/{host['table']}/seats", {"name": f"Guest {n}"}) for n in range(1, people)]
    return [Seat(url, **one) for one in (host, *guests)]


def mover_of(seats):
    for seat in seats:
        seat.catch_up()
    return next((seat for seat in seats if seat.position["moves"]), None)


def play_to_the_end(seats, seed=0):
    rng = random.Random(seed)
    while mover := (seats[0].own_turn()["moves"] and seats[0] if len(seats) == 1 else mover_of(seats)):
        assert mover.move(rng.choice(mover.position["moves"])["action"])["type"] == "position"
        mover.catch_up()


def refusal(url, path, body=None, **headers):
    with pytest.raises(HTTPError) as error:
        call(url, path, body, **headers)
    with error.value as answer:
        return answer.code, json.load(answer)["message"]
