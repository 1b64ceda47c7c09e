"""The first page, the waiting room, and people who come and go."""

import contextlib

import pytest
from playwright.sync_api import expect

from benchmarks.served import call
from tests.app.web.browsing import PHONE, SMALL, person
from tests.app.web.support import alone, play_to_the_end


@contextlib.contextmanager
def two_people(browser, url, **settings):
    with person(browser, url) as ann:
        ann.open_table("Invite by link", "Ann", **settings)
        with person(browser, ann.page.get_by_label("Invitation link").input_value(), SMALL) as ben:
            ben.page.locator("#room").get_by_label("Your name").fill("Ben")
            ben.press("Take a seat")
            yield ann, ben


def test_join_asks_for_a_name_and_enter_then_joins(browser, url):
    with person(browser, url) as ann, person(browser, url) as ben:
        ann.open_table("Wait in the lobby", "Ann")
        ben.press("Join Ann")
        expect(ben.page.get_by_role("alert")).to_contain_text("Give your name first")
        ben.page.keyboard.type("Ben\n")
        ben.press("Deal")
        expect(ben.page.locator(".plate bdi")).to_have_text(["Ann", "You"])


def test_chosen_rounds_outlast_a_change_of_preset_and_the_choices_say_how_they_differ(browser, url):
    with person(browser, url) as ann:
        page, rounds = ann.page, ann.page.locator("#new-table [name=rounds]")
        page.select_option("#new-table [name=rules]", "japan")
        expect(rounds).to_have_value("8")
        rounds.select_option("3")
        page.select_option("#new-table [name=rules]", "bonus")
        page.select_option("#new-table [name=opponent]", "nightmare")
        expect(rounds).to_have_value("3")
        expect(page.locator("#about-rules")).to_contain_text("Nothing doubles")
        expect(page.locator("#about-opponent")).to_contain_text("sees everybody's cards")


def test_a_guest_is_told_of_nightmare_and_how_long_the_link_lasts(browser, url):
    with person(browser, url) as ann:
        ann.open_table("Invite by link", "Ann", game="hachihachi", opponent="nightmare")
        expect(ann.page.locator("#room")).to_contain_text("lasts for 7 days")
        with person(browser, ann.page.get_by_label("Invitation link").input_value()) as ben:
            expect(ben.page.locator("#room")).to_contain_text("sees everybody's cards")


def test_a_host_who_goes_back_is_marked_and_the_guest_can_start(browser, url):
    with two_people(browser, url, game="hachihachi") as (ann, ben):
        start = ben.page.get_by_role("button", name="Start with easy")
        expect(ben.page.get_by_text("Waiting for players")).to_be_visible()
        expect(start).to_be_hidden()
        ann.page.go_back()
        expect(ben.page.locator("#room li").first).to_have_text("Annnot here")
        ben.press(start)
        assert ben.to_own_move() == "move"
        expect(ben.page.locator("[data-seat='0'] .presence")).to_have_text("away: easy plays")


def test_the_tab_tells_the_turn_and_after_a_resignation_both_take_a_rematch(browser, url):
    with two_people(browser, url, clock=300) as people:
        ann, ben = people
        for one in people:
            one.press("Deal")
            expect(one.page.locator("#clock")).to_contain_text(" s")
        assert sorted(one.page.title() for one in people) == ["Hanafuda", "● Your turn – Hanafuda"]  # noqa: RUF001
        ben.press("Resign")
        ben.press(ben.page.locator("#dialog").get_by_role("button", name="Resign"))
        expect(ann.page.locator("#dialog h2")).to_have_text("Ben resigned. You won the match")
        assert ann.to_own_move() == ben.to_own_move() == "over"
        ann.press("Rematch")
        expect(ann.page.locator("#room li")).to_have_text(["Ann", "Bennot here"])
        expect(ben.page.locator("#status")).to_contain_text("A rematch is on offer")
        ben.check_layout()
        ben.press("Rematch")
        for one in people:
            one.press("Deal")


@pytest.mark.parametrize("choice", ["Let easy play", "End the match"])
def test_when_one_stays_away_the_other_can_go_on_or_end_it(browser, url, impatient, choice):
    with two_people(browser, url) as (ann, ben):
        ben.press("Deal")
        ann.page.close()
        expect(ben.page.locator("[data-seat='0'] .presence")).to_have_text("away")
        expect(ben.page.locator("#absence")).to_contain_text("Ann is away")
        ben.check_layout()
        ben.press(choice)
        assert ben.to_own_move() == ("over" if choice == "End the match" else "move")
        expect(ben.page.locator("#absence")).to_be_hidden()


def test_eleven_tables_are_all_listed_with_their_standing_and_can_be_removed(browser, url):
    play_to_the_end([over := alone(url, rounds=1)])
    (mine := alone(url)).own_turn()
    seats = {one.table: {"token": one.token} for one in (over, mine)}
    seats |= {(one := call(url, "tables", {"company": "invitation"}))["table"]: one for _ in range(9)}
    with person(browser, url, PHONE) as ann:
        ann.page.evaluate("seats => localStorage.setItem('hanafuda.seats', JSON.stringify(seats))", seats)
        ann.page.reload()
        rows = ann.page.locator("#mine li")
        expect(rows).to_have_count(11)
        expect(rows.nth(0)).to_contain_text("Waiting for players")
        expect(rows.nth(9)).to_contain_text("Your turn. Round 1. Score 0 to 0.")
        scores = " to ".join(str(seat["score"]) for seat in over.position["seats"])
        expect(rows.nth(10)).to_contain_text(f"Score {scores}.")
        ann.press(rows.nth(10).get_by_text("Remove"))
        ann.press(rows.nth(9).get_by_text("Remove"))
        ann.press("Remove it")
        ann.page.reload()
        expect(rows).to_have_count(9)
