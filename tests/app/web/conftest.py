import asyncio
import contextlib
import os
import shutil
import socket
import threading

import pytest
import uvicorn
from playwright.sync_api import sync_playwright

import hanafuda_agents
from hanafuda_app.web import limits
from hanafuda_app.web.catalogue import Catalogue
from hanafuda_app.web.lobby import Lobby
from hanafuda_app.web.routes import make_app
from hanafuda_app.web.store import Store
from hanafuda_app.web.warm_up import WarmUp
from hanafuda_env.core.registry import GAMES
from tests.agents.support import small_network


@pytest.fixture(scope="session")
def checkpoints(tmp_path_factory):
    folder = tmp_path_factory.mktemp("checkpoints")
    hanafuda_agents.save(small_network(), folder / "mine.safetensors")
    return folder


@pytest.fixture
def lobby(tmp_path, checkpoints):
    with (
        contextlib.closing(Store(tmp_path)) as store,
        contextlib.closing(Lobby(store, Catalogue(checkpoints))) as made,
    ):
        yield made


@pytest.fixture
def unlimited(monkeypatch):
    monkeypatch.setattr(limits, "MESSAGES", (10**6, 10**6))


@pytest.fixture
def impatient(monkeypatch):
    """The others may go on as soon as a player is away."""
    monkeypatch.setattr(limits, "AWAY_SECONDS", 0)


@pytest.fixture
def warm_up():
    return None


@pytest.fixture
def url(lobby, warm_up, caplog):
    """A server in a thread of this process, so that a test can look inside it."""
    app = make_app(lobby, "127.0.0.1", ["https://cards.example"], warm_up)
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=1))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join()
    assert [record.getMessage() for record in caplog.get_records("call") if record.exc_info] == []


@pytest.fixture(autouse=True)
def seed(monkeypatch):
    monkeypatch.setattr("hanafuda_app.web.lobby.resolve_seed", lambda _: 3 + 2**63)


@pytest.fixture(scope="session")
def compiled_games(worker_id):
    """As `hanafuda serve` does first. A page would take a server that compiles for a dead line.

    The two test processes start from opposite ends, so that each finds half of the games in the cache.
    """
    with pytest.MonkeyPatch.context() as patch:
        if worker_id == "gw1":
            patch.setattr("hanafuda_app.web.warm_up.GAMES", dict(reversed(GAMES.items())))
        with contextlib.closing(WarmUp()) as work:
            asyncio.run(work.finished())


@pytest.fixture(scope="module")
def browser(compiled_games):
    named = os.environ.get("HANAFUDA_CHROMIUM")
    path = named or shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        pytest.skip("Chromium is not installed. Install it, or name it with HANAFUDA_CHROMIUM.")
    quiet = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=path, args=quiet) as launched,
    ):
        yield launched
