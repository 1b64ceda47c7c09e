"""Starting the server, and its database."""

import contextlib
import shutil
import sqlite3
import subprocess
import sys

import pytest

from benchmarks.served import Served
from hanafuda_app.web.catalogue import Catalogue
from hanafuda_app.web.lobby import Lobby
from hanafuda_app.web.messages import MESSAGES
from hanafuda_app.web.routes import make_app
from hanafuda_app.web.security import read_origin
from hanafuda_app.web.serving import serve
from hanafuda_app.web.store import Ending, Store
from hanafuda_env import HanafudaError, HanafudaNotice, read_records
from hanafuda_env.core.setup import make_setup
from tests.app.web.support import alone, mover_of, together
from tests.support import DATA

# What tests/data/tables-v1.sqlite holds.
STORED = [
    (["花子", "Ben"], False, (37, 23)),
    (["Player", "hard", "hard"], False, (62, 77, 135)),
    (["Player", "easy"], False, (2, 1)),
    (["Ann"], True, (0, 0)),
]
TOKEN = "_mXCa4_K5FoAiLlLhEmIhmtZtE07-oOo"


def test_a_match_goes_on_after_kill_9_and_the_server_ends_cleanly(tmp_path):
    server = Served(tmp_path / "data")
    try:
        assert server.url.startswith("http://127.0.0.1:")
        seats = together(server.url, game="gardening")
        for _ in range(12):
            mover_of(seats).move()
        mover_of(seats)
        server.kill()
        server.start()
        again = [seat.again() for seat in seats]
        for old, new in zip(seats, again, strict=True):
            assert all(
                old.position[key] == new.position[key] for key in ("number", "seats", "moves", "stock")
            )
        assert mover_of(again).move()["type"] == "position"
        with pytest.raises(HanafudaError, match="another process"):
            serve(host="127.0.0.1", port=0, data=tmp_path / "data", checkpoints=None, origins=[])
        server.process.terminate()
        server.process.wait(30)
        assert "Traceback" not in server.errors()
    finally:
        server.kill()


def test_an_origin_is_read_as_a_browser_states_it():
    assert read_origin(" HTTPS://Cards.Example:443/") == "https://cards.example"
    assert read_origin("http://[::1]:8000") == "http://[::1]:8000"


def test_files_and_runs_are_offered_and_a_damaged_one_is_named(checkpoints, tmp_path):
    (tmp_path / "run").mkdir()
    shutil.copy(checkpoints / "mine.safetensors", tmp_path / "run" / "latest.safetensors")
    shutil.copy(checkpoints / "mine.safetensors", tmp_path)
    (tmp_path / "cut.safetensors").write_bytes(b"cut")
    with pytest.warns(HanafudaNotice, match="cut.safetensors"):
        assert list(Catalogue(tmp_path).checkpoints) == ["checkpoint:mine", "checkpoint:run"]


def test_an_equilibrium_is_offered_only_under_its_own_rules_and_rounds(tmp_path):
    shutil.copy(DATA / "equilibrium-v1.safetensors", tmp_path / "best.safetensors")
    catalogue = Catalogue(tmp_path)
    setups = make_setup(rules="tiny"), make_setup(rules="tiny", rounds=3), make_setup(rounds=1)
    assert ["checkpoint:best" in catalogue.opponents(setup) for setup in setups] == [True, False, False]


def test_a_database_of_format_1_opens_whole(tmp_path):
    shutil.copy(DATA / "tables-v1.sqlite", tmp_path / "tables.sqlite")
    with (
        contextlib.closing(Store(tmp_path)) as store,
        contextlib.closing(Lobby(store, Catalogue(None))) as lobby,
    ):
        tables = [lobby.table(one.id) for one in store.tables()]
        assert [
            (table.summary()["names"], table.is_waiting, table.referee.match.game.scores) for table in tables
        ] == STORED
        assert tables[0].seating.seat_of(TOKEN) == 0
        assert store._db.execute("PRAGMA user_version").fetchone() == (2,)


def test_a_database_of_format_2_opens_whole(tmp_path):
    shutil.copy(DATA / "tables-v2.sqlite", tmp_path / "tables.sqlite")
    with (
        contextlib.closing(Store(tmp_path)) as store,
        contextlib.closing(Lobby(store, Catalogue(None))) as lobby,
    ):
        resigned, rematch, stood_in, lesson, record = store.tables()
        assert (resigned.ending, resigned.settings.clock) == (Ending("resigned", 0, [1]), 60)
        assert resigned.rematch == rematch.id and not rematch.started and rematch.seats == resigned.seats
        assert [(one.seat, one.reason) for one in stood_in.stand_ins] == [(1, "resigned")]
        assert lobby.table(lesson.id).referee.match.game.captures[0] == (22, 23, 28, 30)
        assert lobby.table(record.id).referee.record() == next(read_records(DATA / "record-v1.jsonl"))


def test_a_later_or_damaged_database_is_refused_and_left_alone(tmp_path):
    path = tmp_path / "tables.sqlite"
    with contextlib.closing(sqlite3.connect(path)) as later:
        later.execute("PRAGMA user_version = 3")
    for content, message in [(path.read_bytes(), "format version 3"), (b"no database" * 100, "Cannot open")]:
        path.write_bytes(content)
        with pytest.raises(HanafudaError, match=message):
            Store(tmp_path)
        assert path.read_bytes() == content


def test_the_manual_names_every_route_and_message(lobby, url):
    manual = (DATA.parents[1] / "docs/reference/server.md").read_text("utf-8")
    routes = [route.path.replace("{key}", "ID") for route in make_app(lobby).routes if "/api/" in route.path]
    seat = alone(url)
    names = [*MESSAGES, *seat.seated, *seat.position, *seat.position["seats"][0]]
    assert len(routes) == 9 and [route for route in routes if f"{route}`" not in manual] == []
    assert [name for name in names if f"`{name}`" not in manual] == []


WARMED = """
import asyncio, random
from numba.core import compiler_lock
from hanafuda_app.web.messages import position_message
from hanafuda_app.web.warm_up import WarmUp
from hanafuda_env import Game
from hanafuda_env.core.registry import GAMES

asyncio.run(WarmUp().finished())
compiler_lock.global_compiler_lock.acquire = None
for name in GAMES:
    game, rng = Game(name, rounds=8, seed=1), random.Random(0)
    while not game.is_over:
        game.step(rng.choice(game.legal_actions()))
        position_message(game.view(game.player or 0), ["a"] * game.players, 0, game.is_over)
"""


def test_once_warmed_up_no_table_waits_for_the_compiler_that_a_bot_may_be_using():
    done = subprocess.run([sys.executable, "-c", WARMED], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
