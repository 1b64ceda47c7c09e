"""Nothing is cut off or covered in the most crowded positions that play brings, and axe-core is content."""

import functools
import json
import random

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from hanafuda_app.web.match import Match
from hanafuda_app.web.messages import Settings, happenings, position_message
from hanafuda_app.web.store import StoredTable
from hanafuda_env import Game
from hanafuda_env.core.setup import make_setup
from tests.app.web.browsing import DESKTOP, LAYOUT_FAULTS, PHONE, SIDEWAYS, SMALL, person
from tests.support import SETUPS, setup_id

NAMES = "You", "Maximiliane-Theodora of Württemb", *(f"champion #{seat}" for seat in range(2, 7))
PRESETS = [one for one in SETUPS if one["rules"] in ("classic", "trios")]
CROWDING = {
    "field": lambda one: len(one["field"] or ()),
    "captures": lambda one: max(
        sum(len(pile["cards"]) for pile in seat["piles"]) for seat in one["seats"][1:]
    ),
    "own captures": lambda one: sum(len(pile["cards"]) for pile in one["seats"][0]["piles"]),
    "tags": lambda one: len(str([(seat["notes"], seat["badges"]) for seat in one["seats"]])),
    "stakes": lambda one: len(str(one["stakes"])),
    "shown cards": lambda one: sum(len(seat["hand"]) for seat in one["seats"][1:]),
    "moves": lambda one: len(one["moves"]),
    "buttons": lambda one: sum(move["action"] >= 48 for move in one["moves"]) * 100 + len(one["moves"]),
    "words on buttons": lambda one: len(str([move for move in one["moves"] if move["action"] >= 48])),
    "declarations": lambda one: sum(move["action"] > 50 for move in one["moves"]),
    "news": lambda one: len(one["recent"]["lines"]),
}
SHOW = """async ([settings, position, previewed]) => {
  const { change, state } = await import("/pages/state.js");
  state.pointer = "touch";
  const seated = { ...state.table.seated, settings };
  change(state.table, { seated, shown: position, recent: position.recent, log: position.lines, previewed });
  (await import("/pages/fitting.js")).fit();  // as the next frame would
}"""
FAULTS_OF_EACH = f"""async (cases) => {{
  const findFaults = {LAYOUT_FAULTS[LAYOUT_FAULTS.index("() =>") :]}
  const faults = [];
  for (const [name, ...shown] of JSON.parse(cases)) {{
    await ({SHOW})(shown);
    faults.push(...findFaults().map((fault) => `${{name}}: ${{fault}}`));
  }}
  return faults;
}}"""


@functools.cache
def crowded(game, rules, players):
    """For each way of being crowded, the worst of seat 0's decisions in some random matches."""
    found, rng = [], random.Random(0)
    setup = make_setup(game, rules, players, 3)
    most_choice = max(range(3000), key=lambda seed: len(Game.from_setup(setup, seed).view(0).legal_actions()))
    for seed in *range(5), most_choice:
        match = Match(StoredTable.new("alone", Settings(), setup, seed, []))
        while not match.game.is_over:
            if match.game.player == 0:
                view, names = match.game.view(0), NAMES[:players]
                recent = happenings(view, names, match.events_before_last_move(view))
                found.append(position_message(view, names, len(view.history), False) | {"recent": recent})
            legal = match.game.legal_actions()
            match.advance(rng.choice([one for one in legal if one != 48 or rng.random() < 0.3] or legal))
    return {name: max(found, key=measure) for name, measure in CROWDING.items()}


@pytest.mark.parametrize("device", [SMALL, PHONE, SIDEWAYS, DESKTOP], ids=["320", "390", "844", "1280"])
def test_nothing_is_cut_off_or_covered_in_any_game_at_any_table(browser, url, device):
    cases = []
    for setup in PRESETS:
        for name, position in {id(one[1]): one for one in crowded(**setup).items()}.values():
            cards = [move for move in position["moves"] if move["action"] < 48]
            longest = max(cards, key=lambda move: len(str(move["outcome"])), default={"action": None})
            tapped = [longest["action"]] * (name in ("field", "moves", "buttons", "declarations"))
            cases += [
                (f"{setup_id(setup)}, {name}", setup | {"opponent": "easy"}, position, one)
                for one in (None, *tapped)
            ]
    assert CROWDING["declarations"](crowded(game="gostop", rules="classic", players=2)["declarations"]) >= 2
    with person(browser, url, device) as ann:
        ann.open_table()
        ann.to_own_move()
        faults = ann.page.evaluate(FAULTS_OF_EACH, json.dumps(cases))
    assert not faults, "\n".join(faults)


def test_the_check_finds_what_is_cut_off_or_covered(browser, url):
    with person(browser, url, SMALL) as ann:
        ann.open_table()
        ann.to_own_move()
        ann.page.locator("#rules").evaluate("one => one.style.translate = '-30px 0'")
        ann.page.locator(".near .score").evaluate("one => one.style.translate = '90px 0'")
        assert {fault.split('" ')[1].split()[0] for fault in ann.layout_faults()} == {"covers", "is"}


@pytest.mark.parametrize("device", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_axe_finds_nothing_serious_on_any_page_or_dialog(browser, url, device):
    def check():
        found = Axe().run(ann.page).response["violations"]
        serious = [one for one in found if one["impact"] in ("serious", "critical")]
        assert [(one["id"], [node["html"] for node in one["nodes"][:3]]) for one in serious] == []

    with person(browser, url, device) as ann:
        ann.open_table("Invite by link", "Ann")
        expect(ann.page.get_by_label("Invitation link")).to_be_visible()
        check()
        ann.page.go_back()
        expect(ann.page.locator("#mine")).to_contain_text("Waiting for players")
        check()
        ann.press("How to play")
        check()
        ann.act("dialog")
        ann.open_table(rounds=1, rules="bonus", clock=300)
        ann.next()
        check()
        ann.to_own_move()
        check()
        while ann.next() == "move":
            ann.act("move")
        check()
        ann.to_own_move()
        ann.press("Review")
        expect(ann.page.locator("#status")).to_contain_text("chance of winning")
        check()
        ann.press("Summary")
        expect(ann.page.locator("#summary")).to_contain_text("The cards were worth")
        check()
