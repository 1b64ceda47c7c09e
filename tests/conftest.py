import gc
import itertools
import signal
import sys
import textwrap
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import benchmarks.loopback  # noqa: F401 (before any library imports Ray)
from hanafuda_env.core.registry import GAMES
from tests import toy_game

# The first example may compile the engine, so nothing is timed.
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

# A background job ignores Ctrl-C, and so would every process that a test starts.
signal.signal(signal.SIGINT, signal.default_int_handler)

# The compiler makes millions of objects, which the default threshold would have scanned again and again.
gc.set_threshold(100_000)


def drives_a_browser(items):
    return any("browser" in item.fixturenames for item in items)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """A game's tests go to one process, so that it is compiled once. Koi-Koi's and the rest go by file.

    The files that drive a browser go first. They are slow, and at the end would leave one process idle.
    """
    groups = {}
    for item in items:
        games = [game for game in (*GAMES, toy_game.NAME) if game in item.nodeid and game != "koikoi"]
        games += [toy_game.NAME] * (item.path.stem == "test_toy_game")
        by_game = games and item.path.parent.name != "web"  # a server needs every game
        group = games[0] if by_game else item.path.stem
        item.add_marker(pytest.mark.xdist_group(group))
        groups.setdefault(group, []).append(item)
    if hasattr(config, "workerinput"):
        in_order = sorted(groups.values(), key=lambda group: (not drives_a_browser(group), -len(group)))
        items[:] = itertools.chain(*in_order)


@pytest.fixture
def toy(monkeypatch):
    """List the manual's toy game for one test."""
    import hanafuda_env.openspiel  # noqa: F401 (it registers every listed game, so it comes first)

    monkeypatch.setitem(GAMES, toy_game.NAME, toy_game.ID)
    toy_game.load()


@pytest.fixture(autouse=True)
def toy_where_a_parameter_names_it(request):
    if toy_game.NAME in request.node.name:
        request.getfixturevalue("toy")


@pytest.fixture
def write_module(tmp_path, monkeypatch):
    """Work in an empty folder, and write modules there that are forgotten after the test."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path[:])
    names = []

    def write(name, source):
        names.append(name)
        Path(f"{name}.py").write_text("from hanafuda_agents import Agent\n" + textwrap.dedent(source))

    yield write
    for name in names:
        sys.modules.pop(name, None)
