"""Positions that are set up from the cards that a seat sees."""

import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hanafuda_env
from hanafuda_env import Game, HanafudaError, View, card, card_name
from tests.support import KOIKOI, STOP, at_random, never_stopping, play_out, positions, set_deal

HOUSE = hanafuda_env.rules(
    "koikoi",
    viewing_spoiled_by=["rain man", "lightning"],
    month_yaku_points=4,
    further_ribbon_points=1,
    max_koikoi=2,
    four_of_a_month=0,
)
RULES = ["classic", "bonus", "japan", "bga", HOUSE]
OPENING = {
    "hand": ["crane", "warbler", "curtain", "cuckoo", "bridge", "butterflies", "boar", "moon"],
    "field": [2, 6, 10, 30, 31, "sake cup", "deer", "phoenix"],
}
# Seat 0 dealt, and has its third turn.
LATER = {
    "hand": ["crane", "warbler", "cuckoo", "bridge", "butterflies", "boar"],
    "field": [2, 6, 30, 31, 14, 18, "deer", "phoenix"],
    "captures": [["curtain", 10, "sake cup", 34], [41, 43, 22, 23]],
}


def stated(view):
    """All that can be stated of the mover's view."""
    took = view.phase == "pick_stock" and view.history[-2].kind == "capture"
    names = ("hand", "field", "captures", "pending", "phase", "seat", "dealer", "round", "scores", "calls")
    taken = view.history[-2].cards if took else ()
    return {name: getattr(view, name) for name in (*names, "multiplier")} | {"taken": taken}


def views_of_a_match(rules, seed, policy):
    game = Game(rules=rules, rounds=3, seed=seed, deals=[set_deal(seed=seed)])
    return [one.view(one.player) for one in positions(game, seed, policy) if not one.is_over]


@given(st.sampled_from(RULES), st.integers(0, 10**6), st.sampled_from([at_random, never_stopping]))
def test_a_position_of_a_real_match_is_accepted_and_observed_alike(rules, seed, policy):
    for view in views_of_a_match(rules, seed, policy):
        made = View.from_cards(rules=rules, rounds=3, **stated(view))
        np.testing.assert_array_equal(made.observation(), view.observation())
        for name in ("hand_sizes", "stock_size", "unseen", "turn", "yaku"):
            assert getattr(made, name) == getattr(view, name)
        assert made.legal_actions() == view.legal_actions()


@pytest.mark.parametrize("rules", RULES[:3])
def test_the_cards_tell_the_turn_the_dealer_and_the_kind_of_pick(rules):
    phases = set()
    for view in (view for seed in range(8) for view in views_of_a_match(rules, seed, never_stopping)):
        cards = {name: getattr(view, name) for name in ("hand", "field", "captures", "pending", "seat")}
        made = View.from_cards(rules=rules, phase="decide" if view.phase == "decide" else None, **cards)
        assert (made.phase, made.turn) == (view.phase, view.turn)
        assert made.dealer == view.dealer or view.phase == "lucky"
        assert all(fewest <= true for fewest, true in zip(made.calls, view.calls, strict=True))
        phases.add(view.phase)
    assert phases >= {"play", "pick_hand", "pick_stock", "decide"}


def test_a_position_with_a_fault_is_refused_or_else_plays_to_a_sound_end():
    rng, outcomes = random.Random(0), {"refused": 0, "played": 0}
    for view in (view for seed in range(6) for view in views_of_a_match("classic", seed, never_stopping)):
        zones = [list(view.hand), list(view.field), *map(list, view.captures), list(view.unseen)]
        one, other = rng.sample([zone for zone in zones if zone], 2)
        one.append(other.pop(rng.randrange(len(other))))
        if rng.random() < 0.7:
            other.append(one.pop(rng.randrange(len(one))))
        changed = stated(view) | {"hand": zones[0], "field": zones[1], "captures": zones[2:4]}
        try:
            made = View.from_cards(rounds=3, **changed)
        except HanafudaError:
            outcomes["refused"] += 1
        else:
            outcomes["played"] += 1
            assert made.observation(1).max() < 10_000
            for game in positions(made.sample(0), policy=never_stopping):
                places = [*game.hands, game.field, *game.captures, game.stock, {game.pending} - {None}]
                assert sorted(one for place in places for one in place) == list(range(48))
    assert min(outcomes.values()) > 50


def test_it_is_an_ordinary_view_without_a_history():
    view = View.from_cards(**LATER, round=2, scores=(3, 7))
    assert (view.seat, view.player, view.dealer, view.turn, view.calls) == (0, 0, 0, 4, (1, 0))
    assert (view.hand_sizes, view.stock_size, view.history) == ((6, 6), 20, ())
    assert view.sample(1).view(0) == view
    assert view.sample(1).hands[1] != view.sample(2).hands[1]
    assert play_out(view.sample(1)).round == 5
    assert "hanami 5" in str(view)
    assert hanafuda_env.picture(view).pixels().shape == hanafuda_env.picture(Game().view(0)).pixels().shape


def test_names_may_be_in_any_letter_case():
    shouted = {zone: [card_name(one).upper() for one in cards] for zone, cards in OPENING.items()}
    assert View.from_cards(**shouted, phase="PLAY") == View.from_cards(**OPENING)


def test_a_decision_stops_for_the_yaku_of_the_captures():
    view = View.from_cards(**LATER, phase="decide")
    assert (view.legal_actions(), view.dealer, view.calls) == ([STOP, KOIKOI], 1, (0, 0))
    world = view.sample(0)
    world.step(STOP)
    assert world.scores == (5, 0)


def test_a_lucky_hand_can_only_be_shown():
    lucky = OPENING | {"hand": [12, 13, 14, 15, 16, 20, 24, 28]}
    view = View.from_cards(**lucky, dealer=1)
    assert (view.phase, view.dealer, view.legal_actions()) == ("lucky", 1, [STOP])
    assert View.from_cards(rules=HOUSE, **lucky).phase == "play"
    with pytest.raises(HanafudaError, match=r"deal again.*cuckoo"):
        View.from_cards(rules="japan", **lucky)


def swapped(position, zone, old, new):
    return position | {zone: [new if card(one) == card(old) else one for one in position[zone]]}


FAULTS = [
    (swapped(OPENING, "field", "deer", "moon"), "moon is given twice, in hand and in field"),
    (swapped(OPENING, "hand", "boar", 28), "moon is given twice, in hand"),
    (OPENING | {"pending": "deer"}, "deer is given twice, in field and in pending"),
    (swapped(OPENING, "hand", "moon", "mooon"), "hand: Unknown card 'mooon'. Did you mean 'moon'"),
    (swapped(OPENING, "field", "deer", 48), "field: A card id .* not 48"),
    (swapped(OPENING, "field", "deer", -1), "not -1"),
    (OPENING | {"hand": "moon"}, "hand: Expected a list of cards"),
    (OPENING | {"hand": [*OPENING["hand"], "swallow"]}, "not 9: .*swallow"),
    (OPENING | {"hand": []}, "not 0"),
    (OPENING | {"field": OPENING["field"][:-1]}, "8 are on the field.* 10 if not; here there are 7"),
    (OPENING | {"field": [36, 37, 38, 39, 2, 6, 10, 30]}, "All of October .*deer"),
    (OPENING | {"field": [1, 2, 5, 6, 9, 10, 13, 14, 17, 18]}, "Only the deal's 8 .*pine ribbon"),
    (OPENING | {"field": [2, 6, 10, 30, 32, 36], "captures": [[40, 41], [44, 45]]}, "Seat 0 .* rain man"),
    (OPENING | {"dealer": 1}, "Seat 1 cannot be the dealer"),
    (OPENING | {"dealer": 2}, "dealer must be"),
    (OPENING | {"seat": -1}, "seat must be"),
    (OPENING | {"round": 6}, "round must be .* 0 to 5"),
    (OPENING | {"phase": "over"}, "cannot be over"),
    (OPENING | {"phase": "lucky"}, "crane.* is not lucky"),
    (OPENING | {"phase": "pick_hand"}, "needs the pending card"),
    (OPENING | {"phase": "deciding"}, "Did you mean 'decide'"),
    (OPENING | {"scores": (5, 0)}, "Give a later round"),
    (OPENING | {"scores": (10**9, 0), "round": 1}, "Give a later round"),
    (OPENING | {"scores": (2**70, 0), "round": 1}, "A score must be"),
    (OPENING | {"scores": (-1, 0), "round": 1}, "no score falls below 0"),
    (OPENING | {"scores": (1.5, 0), "round": 1}, "not 1.5"),
    (OPENING | {"scores": (30, 31), "round": 1, "rules": "japan"}, "add up to 60"),
    (OPENING | {"scores": (60, 0), "round": 1, "rules": "japan"}, "ends at 0"),
    (OPENING | {"scores": 3}, "scores needs one entry for each of the 2 seats"),
    (OPENING | {"call": (0, 0)}, "Did you mean 'calls'"),
    (LATER | {"captures": [["curtain", 10, "sake cup"], [41, 43]]}, "captured just sake cup"),
    (LATER | {"captures": ["curtain", 10]}, r"captures\[0\]: Expected a list"),
    (LATER | {"captures": [["curtain", 10, "moon", "geese"], [41, 43, 22, 23]]}, "once moon, geese are"),
    (LATER | {"pending": "maple ribbon"}, "maple ribbon cannot be pending.* matches deer"),
    (LATER | {"pending": "moon", "phase": "decide"}, "moon cannot be pending in the phase decide"),
    (LATER | {"hand": [24, 25, 26, 27, 0, 4]}, "boar.* is lucky"),
    (LATER | {"calls": (0, 0)}, "has hanami in curtain"),
    (LATER | {"calls": (2, 0)}, "call number 2: its captures .curtain"),
    (LATER | {"calls": (1, 1)}, "Seat 1 .* its captures .*swallow"),
    (LATER | {"calls": (1, 99)}, "calls must be"),
    (LATER | {"phase": "decide", "rules": {"max_koikoi": 0}}, "max_koikoi is 0"),
    (LATER | {"phase": "decide", "rules": {"viewing_yaku": False}}, "no yaku in curtain"),
    (LATER | {"taken": ["curtain", 10]}, "only for the phase pick_stock"),
    (LATER | {"field": LATER["field"][:-2]}, 'give phase="decide"'),
    (LATER | {"field": LATER["field"][:-1], "pending": "moon", "taken": [41, 43]}, "not swallow, lightning"),
]


@pytest.mark.parametrize(("position", "message"), FAULTS, ids=[message for _, message in FAULTS])
def test_an_impossible_position_names_its_fault(position, message):
    with pytest.raises(HanafudaError, match=message):
        View.from_cards(**position)
