"""Learning at the table, following a match, and its review."""

import re

import pytest
from playwright.sync_api import expect

from hanafuda_app.web.messages import position_message
from hanafuda_env import Game
from hanafuda_env.core.registry import GAMES
from tests.app.web.browsing import DESKTOP, PHONE, SMALL, person
from tests.app.web.test_layout import NAMES, SHOW, crowded


def lesson_at(ann, moves):
    ann.press("Learn Koi-Koi")
    for _ in range(moves):
        ann.to_own_move()
        ann.act("move")
    ann.next()


def show(ann, setup, position):
    ann.open_table()
    ann.to_own_move()
    ann.page.evaluate(SHOW, [setup | {"opponent": "easy"}, position, None])


def test_the_lesson_leads_through_a_round_whose_score_reads_as_a_sum(browser, url):
    with person(browser, url, SMALL) as ann:
        page = ann.page
        lesson_at(ann, 0)
        for words in (
            "August",
            "September",
            "pick one",
            "call koi-koi",
            "give one away",
            "second yaku",
            "score 20",
        ):
            assert ann.next() == "move"
            expect(page.locator("#coach")).to_contain_text(words)
            ann.check_layout()
            if words == "pick one":
                expect(page.locator(".choice")).to_have_attribute(
                    "aria-label", re.compile("^September sake cup")
                )
                expect(page.locator(".pending .card")).to_have_attribute("aria-label", "September plain")
            if words == "give one away":
                expect(page.locator("#announcements")).to_contain_text("You called koi-koi!")
                expect(page.locator("#recent")).to_contain_text(re.compile("You called koi-koi!"))
                expect(page.locator("#recent")).to_contain_text("Teacher")
            ann.act("move")
        expect(page.locator(".sum td")).to_have_text(["+5", "+5", "+10", "+20 points"])


@pytest.mark.parametrize("game", GAMES)
def test_each_games_rules_open_from_the_first_page_with_their_words_yaku_and_deck(browser, url, game):
    with person(browser, url, SMALL) as ann:
        ann.page.select_option("#new-table [name=game]", game)
        ann.press("How to play")
        expect(ann.page.locator(".deck figure")).to_have_count(48)
        assert ann.page.locator(".entry").count() >= 8 and ann.page.locator("dt").count() >= 5
        assert ann.page.locator(".entry:not(:has(img))").count() == 0
        if game == "koikoi":
            expect(ann.page.locator(".entry h4").first).to_have_text("Five lights (goko): 10 points")
        ann.act("dialog")


@pytest.mark.parametrize("device", [DESKTOP, PHONE], ids=["mouse", "finger"])
def test_a_double_click_on_close_presses_nothing_beneath_it(browser, url, lobby, device):
    with person(browser, url, device) as ann:
        lesson_at(ann, 3)
        page, call = ann.page, ann.page.locator("#actions button").bounding_box()
        x, y = call["x"] + call["width"] / 2, call["y"] + call["height"] / 2
        ann.press("Rules")
        place = f"position: fixed; left: {x - 20}px; top: {y - 20}px"
        page.locator("#dialog .main").evaluate("(one, place) => one.style.cssText = place", place)
        if device is DESKTOP:
            page.mouse.dblclick(x, y)
        else:
            tap = "([x, y]) => document.elementFromPoint(x, y).dispatchEvent(new MouseEvent('click', %s))"
            tap %= "{ bubbles: true, detail: 1, clientX: x, clientY: y }"
            page.evaluate(f"(at) => {{ ({tap})(at); ({tap})(at); }}", [x, y])
        expect(page.locator("#dialog")).to_be_hidden()
        page.wait_for_timeout(600)
        assert len(lobby.store.tables()[0].actions) == 4
        ann.act("move")
        expect(page.locator("#coach")).to_contain_text("give one away")


def test_the_focus_stays_where_it_was_put_and_arrow_keys_work_after_a_reload(browser, url):
    with person(browser, url, calm=False) as ann:
        page = ann.page
        lesson_at(ann, 2)
        page.reload()
        ann.next()
        page.keyboard.press("ArrowRight")
        expect(page.locator("#felt button")).to_be_focused()
        page.keyboard.press("Enter")
        page.locator("#rules").focus()
        expect(page.locator("#actions [data-action]")).to_be_visible()
        expect(page.locator("#rules")).to_be_focused()


def test_arrow_keys_go_through_the_twelve_cards_of_the_draw(browser, url):
    with person(browser, url) as ann:
        ann.open_table(rules="bonus")
        ann.next()
        for key, number in ("ArrowRight", 2), ("ArrowLeft", 1), ("ArrowLeft", 12):
            ann.page.keyboard.press(key)
            expect(ann.page.get_by_label(f"Face-down card {number}", exact=True)).to_be_focused()


def test_a_plantings_cards_stand_out_and_it_can_be_undone(browser, url):
    with person(browser, url) as ann:
        ann.open_table(game="gardening", rounds=12)
        page = ann.page
        while ann.to_own_move() and not page.get_by_role("button", name="Undo").count():
            ann.act("move")
        assert page.locator(".choice").count() == page.locator("#felt button").count() > 0
        ann.press("Undo")
        expect(page.locator("#actions [data-action='49']")).to_be_visible()
        expect(page.get_by_role("button", name="Undo")).to_be_hidden()


def test_cards_to_choose_from_several_shelves_are_grouped_by_owner(browser, url):
    setup = {"game": "gardening", "rules": "classic", "players": 4}
    position = crowded(**setup)["moves"]
    with person(browser, url, PHONE) as ann:
        show(ann, setup, position)
        offered = {move["action"] for move in position["moves"]}
        shelves = [(seat["name"], offered & {*seat["piles"][1]["cards"]}) for seat in position["seats"]]
        assert sum(bool(cards) for _, cards in shelves) > 1
        for name, cards in shelves:
            tray = ann.page.get_by_role("group", name=f"{name}: shelf").locator("button")
            assert {int(one.get_attribute("data-card")) for one in tray.all()} == cards


def test_shown_cards_stay_in_their_hand_and_stakes_have_their_place(browser, url):
    setup = {"game": "hachihachi", "rules": "classic", "players": 3}
    position = crowded(**setup)["shown cards"] | {"stakes": [{"text": "June stack", "seat": 0}]}
    with person(browser, url, PHONE) as ann:
        show(ann, setup, position)
        shown = sum(len(seat["hand"]) for seat in position["seats"][1:])
        assert ann.page.locator(".far-seats [aria-label=hand] [data-card]").count() == shown > 0
        expect(ann.page.locator("#stakes")).to_have_text("You: June stack")


@pytest.mark.parametrize(
    ("game", "kind", "word"),
    [("gostop", "bomb", "Bomb!"), ("sakura", "hiki", "Hiki!"), ("sakura", "block", "Blocked!")],
)
def test_a_special_event_is_announced_though_other_lines_follow_it(game, kind, word):
    def views():
        for seed in range(500):
            match = Game(game, rounds=1, seed=seed)
            while not match.is_over:
                match.step(match.legal_actions()[-1])
            yield match.view(0)

    view = next(view for view in views() if any(event.kind == kind for event in view.history))
    message = position_message(view, NAMES[:2], 0, True)
    assert any(
        word in line[0] for line, special in zip(message["lines"], message["special"], strict=True) if special
    )


def test_the_review_steps_with_each_click_and_jumps_by_graph_round_and_cost(browser, url):
    with person(browser, url) as ann:
        ann.open_table(rounds=3)
        ann.play_to_the_end()
        ann.press("Review")
        page, status = ann.page, ann.page.locator("#status")
        expect(status).to_contain_text(re.compile("^1 of"))
        box = page.get_by_role("button", name="Next", exact=True).bounding_box()
        page.mouse.click(box["x"] + 5, box["y"] + 5, click_count=9, delay=5)
        expect(status).to_contain_text(re.compile("^10 of"))
        assert page.get_by_role("button", name="Next", exact=True).bounding_box() == box
        ann.press("Summary")
        expect(page.locator("#summary")).to_contain_text("The cards were worth")
        costliest = page.get_by_role("button", name=re.compile(r"^Round \d, ")).first
        cost = re.search(r"[\d.]+$", costliest.inner_text())[0]
        ann.press(costliest)
        expect(status).to_contain_text(f"was {cost} percentage points better")
        ann.press("Summary")
        ann.press("Round 3")
        expect(page.locator("#title")).to_contain_text("round 3")
        page.get_by_label("Step of the review").click(position={"x": 2, "y": 10})
        expect(status).to_contain_text(re.compile("^1 of"))
        steps = int(re.match(r"1 of (\d+)", status.inner_text())[1])
        assert len(page.locator("#graph .chance").get_attribute("points").split()) == steps - 3 + 1


def test_a_near_tie_gets_no_verdict(browser, url, monkeypatch):
    def advice(_, view, __):
        legal = view.legal_actions()
        options = [
            {"action": one, "chance": 0.5 + 0.001 * (one == legal[0]), "preference": 0} for one in legal
        ]
        return {"best": legal[0], "forced": False, "agent": "champion", "options": options}

    monkeypatch.setattr("hanafuda_app.web.agent_pool.AgentPool.advice", advice)
    with person(browser, url) as ann:
        ann.open_table(rounds=1)
        ann.play_to_the_end()
        ann.press("Review")
        expect(ann.page.locator("#status")).to_have_text(re.compile(r"chance of winning of 50%\. $"))


def test_two_agents_are_watched_and_can_be_paused(browser, url, lobby):
    with person(browser, url) as ann:
        ann.page.select_option("#watch [name=watched]", "checkpoint:mine")
        ann.press("Watch")
        ann.press("Deal")
        expect(ann.page.locator("#log")).to_contain_text("mine played")
        ann.press("Pause")
        ann.page.wait_for_timeout(1000)
        (table,) = lobby._tables.values()
        number = table.referee.match.moves_made[0]
        ann.press("Next move")
        ann.page.wait_for_timeout(1500)
        assert (
            table.referee.match.moves_made[0] == number + 1 and ann.page.locator("#felt button").count() == 0
        )


def test_a_record_file_opens_at_the_chosen_match_however_it_was_saved(browser, url, tmp_path):
    path = tmp_path / "matches.jsonl"
    for game in Game(seed=1, rounds=1), Game("gostop", seed=1, rounds=1):
        while not game.is_over:
            game.step(game.legal_actions()[0])
        game.record().with_info(agents=["<b>Ann</b>", "Ben"]).save(path, append=True)
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n\r\n"))
    with person(browser, url) as ann:
        ann.page.get_by_label("A record file").set_input_files(path)
        ann.page.get_by_label("Its match number").fill("3")
        ann.press("Open the record")
        expect(ann.page.get_by_role("alert")).to_have_text("matches.jsonl has no match 3: it holds 2.")
        ann.page.get_by_label("Its match number").fill("2")
        ann.press("Open the record")
        assert ann.to_own_move() == "over"
        expect(ann.page.locator("#title")).to_contain_text("Go-Stop")
        ann.press("Review")
        expect(ann.page.locator("#status")).to_contain_text("<b>Ann</b> chose")
