"""One table's trouble is not another's."""

import contextlib
import json
import sqlite3
import threading

import pytest

from benchmarks.served import call
from hanafuda_app.web import limits
from hanafuda_app.web.agent_pool import SEARCH_THREADS, AgentPool
from tests.app.web.support import alone, mover_of, play_to_the_end, refusal, together


@pytest.fixture
def go_on():
    yield (event := threading.Event())
    event.set()


def test_bots_move_while_64_hints_wait(url, monkeypatch, go_on):
    monkeypatch.setattr(AgentPool, "advice", lambda *_: go_on.wait(200) and {})
    asking = [alone(url) for _ in range(64)]
    for seat in asking:
        seat.own_turn()
        seat.socket.send(json.dumps({"type": "hint"}))
        seat.catch_up()
    play_to_the_end([other := alone(url, rounds=1)])
    assert other.position["winners"] is not None
    go_on.set()
    assert [seat.receive()["type"] for seat in asking] == ["advice"] * 64


def test_easy_moves_while_every_search_thinks(url, monkeypatch, go_on):
    stuck, move = threading.Semaphore(0), AgentPool.move

    def slow(agents, name, game):
        if name == "hard":
            stuck.release()
            go_on.wait(200)
        return move(agents, "easy", game)

    monkeypatch.setattr(AgentPool, "move", slow)
    waiting = [alone(url, opponent="hard") for _ in range(SEARCH_THREADS)]
    for seat in waiting:
        while seat.position["moves"]:
            seat.move()
        assert stuck.acquire(timeout=60)
    play_to_the_end([other := alone(url, rounds=1)])
    assert other.position["winners"] is not None
    go_on.set()
    assert waiting[0].own_turn()["moves"]


@contextlib.contextmanager
def locked(lobby):
    with contextlib.closing(sqlite3.connect(lobby.store.path, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        yield


def test_a_move_waits_for_another_programs_lock_and_the_server_does_not(url, lobby, monkeypatch):
    monkeypatch.setattr(limits, "LOCK_SECONDS", 200)
    seats = together(url)
    mover = mover_of(seats)
    with locked(lobby):
        mover.socket.send(
            json.dumps({"type": "move", "number": 0, "action": mover.position["moves"][0]["action"]})
        )
        for _ in range(20):
            assert call(url, "lobby") == {"tables": []} and seats[mover is seats[0]].ask("ping") == {
                "type": "pong"
            }
        assert lobby.store._db.execute("PRAGMA busy_timeout").fetchone() == (0,)
    assert mover.receive()["number"] == 1


def test_a_lock_that_lasts_refuses_the_change(url, lobby, monkeypatch):
    monkeypatch.setattr(limits, "LOCK_SECONDS", 0.1)
    mover = mover_of(together(url))
    with locked(lobby):
        assert "nothing has changed" in mover.move()["message"] and refusal(url, "tables", {})[0] == 503
    assert mover.move()["number"] == 1


def test_finished_tables_leave_room_for_new_ones_and_are_kept(url, lobby, monkeypatch):
    monkeypatch.setattr(limits, "MAX_TABLES", 1)
    play_to_the_end([first := alone(url, rounds=1)])
    lobby.table(first.table).stored.ending = None  # as in a database of format 1
    second = alone(url)
    second.own_turn()
    second.ask("resign")
    assert alone(url).own_turn() and first.record().is_over and not second.record().is_over


def test_past_a_limit_the_table_that_has_been_empty_longest_gives_way(url, lobby, monkeypatch):
    monkeypatch.setattr(limits, "MAX_TABLES", 2)
    old, new = (call(url, "tables", {})["table"] for _ in range(2))
    assert refusal(url, "tables", {})[0] == 503
    lobby.table(old).stored.touched -= limits.CROWDED_SECONDS
    call(url, "tables", {})
    assert refusal(url, f"tables/{old}")[0] == 404 and call(url, f"tables/{new}")
