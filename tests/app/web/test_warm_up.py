"""The server while it compiles the games."""

import contextlib
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from benchmarks.served import call
from hanafuda_app.web.warm_up import WarmUp
from tests.app.web.browsing import person


@pytest.fixture
def compiled():
    return threading.Event()


@pytest.fixture
def warm_up(compiled, monkeypatch):
    """It stays at the second game until `compiled` is set."""
    monkeypatch.setattr(
        "hanafuda_app.web.warm_up._play_through", lambda name: [name == "koikoi" or compiled.wait()]
    )
    monkeypatch.setattr("gc.freeze", lambda: None)
    with contextlib.closing(WarmUp()) as made:
        yield made
        compiled.set()


def test_the_status_answers_at_once_and_the_other_routes_wait(url, compiled):
    with ThreadPoolExecutor(1) as pool:
        lobby = pool.submit(call, url, "lobby")
        assert call(url, "status") == {"preparing": "Blumenkönig", "done": 1, "games": 6}
        assert not lobby.done()
        compiled.set()
        assert lobby.result() == {"tables": []}
    assert call(url, "status")["preparing"] is None


def test_the_page_says_what_is_being_prepared_and_then_goes_on(browser, url, compiled):
    with person(browser, url) as ann:
        expect(ann.page.get_by_text("Preparing Blumenkönig, game 2 of 6")).to_be_visible(timeout=60_000)
        compiled.set()
        expect(ann.page.get_by_text("A new table")).to_be_visible(timeout=180_000)
