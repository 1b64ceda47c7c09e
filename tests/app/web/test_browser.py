"""The page in Chromium. HANAFUDA_CHROMIUM names the browser; under .ci/run these fail without one."""

import re
import time

import pytest
from playwright.sync_api import expect

from benchmarks.served import Served
from hanafuda_env import read_records
from tests.app.web.browsing import DESKTOP, PHONE, Person, person

both_devices = pytest.mark.parametrize("device", [DESKTOP, PHONE], ids=["desktop", "phone"])


@both_devices
def test_a_whole_match_against_a_checkpoint_is_played_reviewed_and_downloaded(browser, url, device):
    with person(browser, url, device) as ann:
        ann.open_table(opponent="checkpoint:mine", rounds=3)
        assert ann.play_to_the_end() > 6
        with ann.page.expect_download() as download:
            ann.press("Download")
        (record,) = read_records(download.value.path())
        assert (record.final().is_over, record.rounds, record.info["agents"]) == (True, 3, ["Player", "mine"])
        scores = [int(text.split()[0]) for text in ann.page.locator(".score").all_text_contents()]
        assert scores[::-1] == list(record.scores)
        for button, step in (("Review", 1), ("Next", 2), ("Back", 1)):
            ann.press(button)
            expect(ann.page.locator("#status")).to_contain_text(re.compile(f"^{step} of .*chance of winning"))
            ann.check_layout()
        ann.press("Done")
        expect(ann.page.locator("#status")).to_contain_text("the match")


@pytest.mark.parametrize(
    ("device", "game", "players"),
    [
        (DESKTOP, "blumenkoenig", 3),
        (PHONE, "blumenkoenig", 6),
        (DESKTOP, "gardening", 4),
        (PHONE, "gardening", 2),
        (PHONE, "gostop", 2),
        (PHONE, "sakura", 7),
        (DESKTOP, "hachihachi", 3),
    ],
    ids=lambda value: None if isinstance(value, dict) else str(value),
)
def test_each_other_game_is_played_to_its_end(browser, url, device, game, players):
    with person(browser, url, device) as ann:
        ann.open_table(game=game, players=players, rounds=1)
        assert ann.play_to_the_end() >= 3
        expect(ann.page.locator("#status")).to_contain_text(re.compile("the match", re.IGNORECASE))


def test_a_short_deck_with_an_empty_field_is_played_to_its_end(browser, url):
    with person(browser, url, PHONE) as ann:
        ann.open_table(rules="small")
        assert ann.play_to_the_end() >= 1
        expect(ann.page.locator("#status")).to_contain_text(re.compile("the match", re.IGNORECASE))


def test_cards_move_the_dealer_is_picked_and_the_keyboard_plays(browser, url):
    with person(browser, url, calm=False) as ann:
        ann.open_table(rules="bonus")
        page = ann.page
        expect(page.locator(".draws button")).to_have_count(12)
        ann.press("Face-down card 5")
        expect(page.locator("#dialog")).to_contain_text("won the first deal")
        expect(page.locator(".draws figure").nth(4)).to_contain_text("You")
        page.keyboard.press("Enter")
        while not page.evaluate("document.getAnimations().length"):
            assert ann.waiting_for() != "move"
        assert ann.to_own_move() == "move"
        for _ in range(8):
            page.keyboard.press("ArrowRight")
            page.locator("#status").dispatch_event("pointerover", {"pointerType": "mouse"})  # a resting one
            chosen = page.locator("#felt button:focus")
            month = int(chosen.get_attribute("data-card")) // 4
            lit = [int(one.get_attribute("data-card")) // 4 for one in page.locator(".lit").all()]
            assert set(lit) <= {month} and bool(lit) == ("takes" in chosen.get_attribute("aria-label"))
        page.keyboard.press("Enter")
        ann.to_own_move()
        expect(page.locator("#spoken")).to_contain_text("You played")


def test_leaving_while_cards_move_and_coming_back_finds_a_table_that_takes_a_move(browser, url):
    with person(browser, url, calm=False) as ann:
        ann.open_table()
        ann.to_own_move()
        ann.act("move")
        ann.page.wait_for_timeout(200)
        ann.page.go_back()
        ann.page.go_forward()
        ann.page.wait_for_timeout(3000)  # for what the first match would still have shown
        assert ann.to_own_move() == "move"


def test_a_rounds_score_is_shown_again_after_a_reload_until_it_is_dismissed(browser, url):
    with person(browser, url) as ann:
        ann.open_table()
        ann.to_own_move()
        while ann.next() == "move":
            ann.act("move")
        ann.page.reload()
        expect(ann.page.locator("#dialog")).to_contain_text("End of round 1")
        ann.to_own_move()
        ann.page.reload()
        assert ann.next() == "move"


def test_a_hint_the_rules_and_the_month_labels_are_one_tap_away_and_a_reload_keeps_the_match(browser, url):
    with person(browser, url, PHONE) as ann:
        ann.open_table()
        ann.to_own_move()
        page, hand = ann.page, ann.page.locator(".near .hand .card")
        assert page.evaluate("document.getAnimations().length") == 0
        ann.press("Hint")
        expect(page.locator("#dialog meter")).to_have_count(8)
        ann.act("dialog")
        ann.press("Rules")
        expect(page.locator("#dialog")).to_contain_text("ino-shika-cho")
        expect(page.locator(".near .month").first).to_be_visible()
        page.get_by_label("Month labels").uncheck()
        cards = [one.get_attribute("aria-label") for one in hand.all()]
        page.reload()
        assert ann.next() == "move" and [one.get_attribute("aria-label") for one in hand.all()] == cards
        expect(page.locator(".near .month").first).to_be_hidden()


def test_an_invitation_link_seats_a_guest_once_and_a_name_stays_text(browser, url):
    name = "<img src=x onerror=alert(1)>"
    with person(browser, url) as host:
        host.open_table("Invite by link", name, game="blumenkoenig")
        with person(browser, host.page.get_by_label("Invitation link").input_value(), PHONE) as guest:
            expect(guest.page.locator("#room li").first).to_have_text(name)
            guest.page.locator("#room").get_by_label("Your name").fill("مريم")
            guest.page.locator("#room form").evaluate(
                "form => { form.requestSubmit(); form.requestSubmit(); }"
            )
            expect(host.page.locator("#room li").nth(1)).to_have_text("مريم")
            host.press("Start with easy in the empty seats")
            guest.press("Deal")
            expect(guest.page.locator(".plate bdi")).to_have_text(["easy", name, "You"])
            expect(guest.page.locator("#hint")).to_be_hidden()


def test_two_people_find_each_other_and_finish_a_match_across_a_restart(browser, tmp_path):
    server = Served(tmp_path / "data")
    ann, ben = people = Person(browser, server.url), Person(browser, server.url, PHONE)

    def play(most):
        deadline = time.monotonic() + 120
        while most and [one.waiting_for() for one in people] != ["over", "over"]:
            assert time.monotonic() < deadline
            for one in people:
                if (found := one.waiting_for()) in ("dialog", "move"):
                    one.act(found)
                    most -= found == "move" and most > 0

    try:
        ann.open_table("Wait in the lobby", "花子", rounds=3)
        ben.page.get_by_label("Your name").fill("Ben")
        ben.page.get_by_label("Their name").fill("花")
        ben.press("Join 花子")
        play(3)
        assert ann.errors == ben.errors == []
        server.kill()
        expect(ann.page.get_by_role("alert")).to_contain_text("The line is down")
        server.start()
        play(1000)
        scores = [one.page.locator(".score").all_text_contents() for one in people]
        assert scores[0] == scores[1][::-1]
        expect(ben.page.locator("#title")).to_contain_text("round 3 of 3")
        # The browser itself reports each try while the server is away.
        assert [error for error in ann.errors + ben.errors if "WebSocket connection" not in error] == []
    finally:
        server.kill()
        for one in people:
            one.context.close()
