"""`View.from_cards` in Go-Stop, Sakura and Hachi-hachi."""

import pytest

from hanafuda_env import Game, HanafudaError, View
from hanafuda_env.cards import DECK
from tests.support import SETUPS, never_stopping, play, positions, setup_id

SHARED = "hand", "field", "captures", "pending", "phase", "seat", "round", "scores"
OWN = {
    "gostop": ("hand_sizes", "goes", "needs", "doublings", "ppeoks", "stacks", "shown", "carry"),
    "sakura": ("hand_sizes", "aside"),
    "hachihachi": ("multiplier", "sages"),
}
UNSTATED = {"gostop": ("pick_hand", "shake", "chongtong"), "sakura": (), "hachihachi": ("four_three",)}


def restated(view, **changes):
    parts = {name: getattr(view, name) for name in (*SHARED, *OWN[view.name])}
    if view.name == "sakura" and view.claim:
        parts["claim"] = DECK[view.claim[0]].month
    if view.name == "gostop":
        goes = [event.seat for event in view.history if event.kind == "go"]
        first = view.rules.first_go_pays
        parts["callers"] = [*dict.fromkeys(goes)] if first else [*dict.fromkeys(goes[::-1])][::-1]
    return View.from_cards(view.name, view.rules, view.players, view.rounds, **parts | changes)


def decisions(setup, matches):
    for seed in range(matches):
        for game in positions(Game(**setup, rounds=2, seed=seed), seed, never_stopping):
            if not game.is_over and game.phase not in UNSTATED[setup["game"]]:
                yield game, game.view(game.player)


@pytest.mark.parametrize("setup", [one for one in SETUPS if one["game"] in OWN], ids=setup_id)
def test_a_position_of_real_play_comes_back_with_its_moves_and_its_stop(setup):
    for game, view in decisions(setup, 8):
        again, names = restated(view), (*SHARED, *OWN[view.name], "dealer", "turn")
        assert [getattr(again, name) for name in names] == [getattr(view, name) for name in names]
        world = again.sample(0)
        assert world.legal_actions() == game.legal_actions()
        if view.name == "gostop" and view.phase == "decide":
            assert play(world, 48).scores == play(game.clone(), 48).scores


def test_gostop_takes_a_first_rounds_side_payment_and_the_steals_of_a_turn():
    position = {
        "hand": [5, 6, 10, 11, 19, 23, 45],
        "field": [30, 32, 38, 42, 43],
        "captures": [[0, 1, 2, 3, 12, 13], [20, 21, 24, 26, 28, 29, 44, 46]],
    }
    view = View.from_cards("gostop", **position, pending=40, hand_sizes=[7, 7], steals=2, scores=[7, -7])
    assert view.scores == (7, -7) and {26, 46} <= set(play(view.sample(0), 43).captures[0])


def test_gostop_needs_the_order_of_two_callers_for_go_bak():
    table = {"game": "gostop", "rules": "classic", "players": 3}
    view = next(view for _, view in decisions(table, 50) if view.goes.count(0) == 1)
    for callers in (None, [0, 1, 2], 1):
        with pytest.raises(HanafudaError, match="Give callers"):
            restated(view, callers=callers)


def test_hachihachi_counts_the_rise_that_the_played_card_has_just_made():
    captures = [1, 2, 5, 6, 9, 10, 21, 22, 33, 34, 37, 38], [40, 41, 16, 17], [44, 45, 24, 25]
    position = {"hand": [0, 4, 8], "field": [14, 15, 19, 27, 31], "captures": captures, "pending": 12}
    for taken, phase in (([], "play"), ([37, 38], "decide")):
        view = View.from_cards("hachihachi", **position, phase="pick_stock", sages=[1, 0, 0], taken=taken)
        assert play(view.sample(0), 14).phase == phase


@pytest.mark.parametrize(
    ("game", "changes", "message"),
    [
        ("gostop", {"stacks": [[0, 1], []]}, "A stack is three field cards"),
        ("gostop", {"shown": [[0, 1, 2, 3], []]}, "cannot have shaken"),
        ("gostop", {"steals": 1}, "steals in the phase play"),
        ("gostop", {"scores": [7, -7]}, "after 0 rounds"),
        ("gostop", {"cary": 2}, "Did you mean 'carry'"),
        ("sakura", {"aside": ["lightning"]}, "under remove_dealt_gaji"),
        ("sakura", {"claim": "May"}, "A claim needs the gaji"),
        ("hachihachi", {"taken": [0]}, "taken is for the phase pick_stock"),
        ("hachihachi", {"multiplier": 3}, "power of two"),
    ],
)
def test_a_part_that_cannot_be_is_refused(game, changes, message):
    start = Game(game, seed=0)
    with pytest.raises(HanafudaError, match=message):
        restated(start.view(start.player), **changes)
