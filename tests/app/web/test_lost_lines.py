"""The page when the server cannot be reached, behind a relay that loses traffic silently."""

import contextlib
import re

import pytest
from playwright.sync_api import expect

from tests.app.web.browsing import person
from tests.app.web.relay import Relay

BOTH = {"requests", "answers"}


@pytest.fixture
def relay(url):
    with contextlib.closing(Relay(url)) as made:
        yield made


def hurried(browser, address):
    """A person whose page gives up on an answer within two seconds."""
    script = """const [later, timeout] = [setTimeout, AbortSignal.timeout];
        window.setTimeout = (job, ms) => later(job, ms === 6500 ? 1500 : ms === 2000 ? 200 : ms);
        AbortSignal.timeout = () => timeout(2000);"""
    return person(browser, address, script=script, expected="WebSocket|Failed to load")


def notice_of(someone):
    return someone.page.get_by_role("alert")


@pytest.mark.parametrize("lost", ["requests", "answers"])
def test_a_dead_line_is_noticed_and_its_move_is_made_exactly_once(browser, relay, lobby, lost):
    with hurried(browser, relay.url) as ann:
        ann.open_table()
        ann.to_own_move()
        (table,) = lobby._tables.values()
        relay.loses = {lost}
        ann.act("move")
        expect(notice_of(ann)).to_contain_text("The line is down")
        expect(ann.page.locator("#status")).to_contain_text("as soon as the line is back")
        assert table.referee.match.moves_made[0] == (lost == "answers")
        relay.loses = set()
        assert ann.to_own_move() == "move" and table.referee.match.moves_made[0] == 1
        expect(ann.page.locator("#recent")).to_contain_text("You played")


def test_a_rounds_score_is_not_shown_again_after_reconnecting_beneath_it(browser, relay):
    with hurried(browser, relay.url) as ann:
        ann.open_table()
        ann.to_own_move()
        while ann.next() == "move":
            ann.act("move")
        relay.loses = BOTH
        expect(ann.page.locator("#notice")).to_be_visible()
        relay.loses = set()
        expect(ann.page.locator("#notice")).to_be_hidden()
        ann.press("Next round")
        assert ann.next() == "move" and "round 2" in ann.page.locator("#title").inner_text()


def test_a_hint_that_is_asked_for_on_a_dead_line_comes_once_it_is_back(browser, relay):
    with hurried(browser, relay.url) as ann:
        ann.open_table()
        ann.to_own_move()
        relay.loses = BOTH
        ann.press("Hint")
        expect(notice_of(ann)).to_contain_text("The line is down")
        expect(ann.page.locator("#status")).not_to_contain_text("thinking")
        relay.loses = set()
        expect(ann.page.locator("#dialog meter")).to_have_count(8)


def test_an_invitation_a_lost_seat_and_leaving_are_each_tried_again(browser, url, relay, lobby):
    with person(browser, url) as host, hurried(browser, relay.url) as guest:
        host.open_table("Invite by link", "Ann", game="gostop", players=3)
        link = host.page.get_by_label("Invitation link").input_value()
        expect(guest.page.get_by_text("A new table")).to_be_visible()
        relay.loses = BOTH
        guest.page.goto(link.replace(url, relay.url))
        expect(notice_of(guest)).to_contain_text("cannot be reached")
        relay.loses = set()
        relay.cut()
        guest.press("Try again")
        guest.page.locator("#room").get_by_label("Your name").fill("Ben")
        relay.loses = {"answers"}
        guest.press("Take a seat")
        expect(notice_of(guest)).to_contain_text("cannot be reached")
        expect(host.page.locator("#room li").nth(1)).to_have_text("Bennot here")
        relay.loses = set()
        relay.cut()
        guest.press("Take a seat")
        expect(host.page.locator("#room li")).to_have_text(["Ann", "Ben", "an empty seat"])
        expect(guest.page.get_by_text("Waiting for players")).to_be_visible()
        relay.loses = BOTH
        guest.press("Leave")
        expect(notice_of(guest)).to_contain_text("The line is down")
        relay.loses = set()
        expect(guest.page.get_by_text("A new table")).to_be_visible()
        expect(host.page.locator("#room li").nth(1)).to_have_text("an empty seat")


def test_the_first_page_says_so_and_drops_its_stale_rows(browser, url, relay):
    with person(browser, url) as host, hurried(browser, relay.url) as ben:
        host.open_table("Wait in the lobby", "Ann")
        join = ben.page.get_by_role("button", name="Join Ann")
        expect(join).to_be_visible()
        relay.loses = BOTH
        expect(notice_of(ben)).to_contain_text("cannot be reached")
        expect(join).to_be_hidden()
        relay.loses = set()
        relay.cut()
        expect(join).to_be_visible()
        expect(notice_of(ben)).to_be_hidden()


@pytest.mark.parametrize("path", ["api/status", "api/offer", "art/back"])
def test_a_page_that_cannot_start_says_so_and_can_try_again(browser, url, path):
    with person(browser, "about:blank", expected="Failed to load") as ann:
        ann.page.route(re.compile(path), lambda route: route.abort(), times=1)
        ann.page.goto(url)
        expect(notice_of(ann)).to_contain_text("cannot be reached")
        ann.press("Try again")
        expect(ann.page.get_by_text("A new table")).to_be_visible()
