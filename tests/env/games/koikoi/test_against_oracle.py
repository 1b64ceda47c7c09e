"""The engine and the oracle play the same matches, and are compared at every step."""

import random
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hanafuda_env
from hanafuda_env import Game, HanafudaError
from tests.env.games.koikoi import oracle
from tests.support import KOIKOI, STOP, at_random, never_stopping

PRESETS = list(oracle.PRESETS)
PHASES = {"play": "play", "pick_hand": "take", "pick_stock": "take", "decide": "decide", "lucky": "lucky"}

HOUSE_RULES = [
    {"double_from": 7},
    {"double_from": "never"},
    {"double_after_koikoi": False},
    {"koikoi_bonus": 2},
    {"multiply_from": 2},
    {"max_koikoi": 1},
    {"max_koikoi": 0},
    {"exhausted_passes_deal": True},
    {"exhausted_points": 6},
    {"sake_cup_is_plain": True},
    {"viewing_yaku": False},
    {"viewing_spoiled_by": (oracle.RAIN_MAN,)},
    {"viewing_spoiled_by": (oracle.LIGHTNING,)},
    {"further_ribbon_points": 1},
    {"further_animal_points": 1},
    {"month_yaku_points": 4},
    {"four_of_a_month": "redeal"},
    {"four_pairs": 0},
    {"loser_pays": True},
    {"start_score": 10},
    {"redeal_field_pairs": True},
    {"field_lights_multiply": True},
    {"min_points": 6},
    {"multiply_from": 2, "first_multiplier": 3},
    {"max_koikoi": 1, "max_koikoi_shared": True},
    {"exhausted_to_best_yaku": True, "exhausted_points": 6, "exhausted_passes_deal": True},
]

CHANGES = st.fixed_dictionaries(
    {},
    optional={
        "rounds": st.integers(1, 14),
        "first_dealer": st.sampled_from(["cards", "months", "random"]),
        "four_of_a_month": st.sampled_from([0, 6, 9, "redeal"]),
        "four_pairs": st.sampled_from([0, 4, 6, "redeal"]),
        "double_from": st.integers(1, 12) | st.just("never"),
        "double_after_koikoi": st.booleans(),
        "koikoi_bonus": st.integers(0, 3),
        "multiply_from": st.integers(1, 5) | st.just("never"),
        "max_koikoi": st.integers(0, 3) | st.just("unlimited"),
        "exhausted_points": st.integers(0, 6),
        "exhausted_passes_deal": st.booleans(),
        "start_score": st.integers(1, 40),
        "loser_pays": st.booleans(),
        "end_at_zero": st.booleans(),
        "sake_cup_is_plain": st.booleans(),
        "viewing_yaku": st.booleans(),
        "viewing_spoiled_by": st.sampled_from([(), (40,), (43,), (40, 43)]),
        "further_ribbon_points": st.integers(0, 2),
        "further_animal_points": st.integers(0, 2),
        "month_yaku_points": st.integers(0, 8),
        "redeal_field_pairs": st.booleans(),
        "field_lights_multiply": st.booleans(),
        "first_multiplier": st.integers(2, 4),
        "max_koikoi_shared": st.booleans(),
        "exhausted_to_best_yaku": st.booleans(),
        "min_points": st.integers(0, 8),
    },
).filter(lambda changes: "start_score" in changes or not changes.get("end_at_zero"))


def lopsided(game, rng):
    """Seat 0 captures whenever it can and seat 1 as little as it can, which makes the rare yaku."""
    legal = game.legal_actions()
    if KOIKOI in legal:
        return STOP if len(game.hands[game.player]) <= 2 and rng.random() < 0.7 else KOIKOI
    months = set(map(oracle.month, game.field))
    sign = 1 if game.player == 0 else -1
    return max(legal, key=lambda card: sign * (4 * (card // 4 in months) - card % 4 + rng.random()))


def shuffled_deal(rng):
    """A deal that is often stacked: with a lucky hand, a whole month on the field, or seat 0's yaku."""
    deck = rng.sample(range(48), 48)
    for start in (0, 8, 16):
        months, luck = rng.sample(range(12), 4), rng.random()
        wanted = []
        if luck < 0.04:
            wanted = [4 * months[0] + place for place in range(4)]
        elif luck < 0.08:
            wanted = [4 * month + place for month in months for place in rng.sample(range(4), 2)]
        elif luck < 0.5 and start == 0:
            wanted = sorted(rng.choice([oracle.LIGHTS | {32}, oracle.POETRY | oracle.BLUE]))
        for place, card in enumerate(wanted, start):
            found = deck.index(card)
            deck[place], deck[found] = deck[found], deck[place]
    return {"hands": [deck[:8], deck[8:16]], "field": deck[16:24], "stock": deck[24:]}


def deals_for(options, rng):
    deals = []
    while len(deals) < options.rounds:
        deal = shuffled_deal(rng)
        if not oracle.is_dealt_again(options, deal["hands"], deal["field"]):
            deals.append(deal | {"dealer": rng.randrange(2)} if not deals or rng.random() < 0.1 else deal)
    return deals


def assert_same(game, match):
    view = game.view(0)
    assert game.legal_actions() == match.legal_actions()
    assert (game.player, game.dealer, game.round) == (match.player, match.dealer, match.round)
    assert list(game.scores) == match.scores
    assert [set(hand) for hand in game.hands] == match.hands
    assert [set(cards) for cards in game.captures] == match.captures
    assert (set(game.field), list(game.stock), game.pending) == (match.field, match.stock, match.pending)
    assert (list(view.calls), view.multiplier) == (match.calls, match.multiplier)
    assert view.yaku == (match.yaku(0), match.yaku(1))
    if game.is_over:
        assert list(game.winners) == match.winners()
    else:
        assert PHASES[game.phase] == match.phase


def play_both(preset, changes, seed, policy):
    """Returns the branches of the rules that the match took."""
    rng, options = random.Random(seed), oracle.options(preset, **changes)
    deals = deals_for(options, rng)
    game = Game("koikoi", hanafuda_env.rules("koikoi", preset, **changes), deals=deals, seed=0)
    match = oracle.Match(options, deals)
    assert_same(game, match)
    while not game.is_over:
        action = policy(game, rng)
        game.step(action)
        match.step(action)
        assert_same(game, match)
    return match.seen


@pytest.mark.parametrize("preset", PRESETS)
def test_a_preset_has_the_values_of_the_rules(preset):
    rules = hanafuda_env.rules("koikoi", preset)
    assert {key: value for key, value in rules if key != "yaku"} == oracle.PRESETS[preset]


@pytest.mark.parametrize("preset", PRESETS)
def test_the_engine_agrees_with_the_oracle_in_every_branch_of_a_preset(preset):
    seen = Counter()
    for seed in range(80):
        seen += play_both(preset, {}, seed, [at_random, never_stopping, lopsided, lopsided][seed % 4])
    wanted = {
        *(yaku.name for yaku in hanafuda_env.rules("koikoi", preset).yaku),
        *(f"{source} card meets {count}" for source in ("hand", "stock") for count in range(4)),
        *(f"stop after {calls} calls" for calls in range(6)),
        *("exhausted", "stop with an empty hand", "early end" if preset == "japan" else "lucky hand"),
    }
    assert wanted - set(seen) == set()


@pytest.mark.parametrize("changes", HOUSE_RULES, ids=str)
def test_the_engine_agrees_with_the_oracle_under_each_house_rule(changes):
    for seed, policy in enumerate([at_random, never_stopping, lopsided, lopsided]):
        play_both("classic", changes | {"rounds": 13}, seed, policy)


@settings(max_examples=100)
@given(st.sampled_from(PRESETS), CHANGES, st.integers(0, 2**32), st.sampled_from([at_random, lopsided]))
def test_the_engine_agrees_with_the_oracle_under_any_mix_of_options(preset, changes, seed, policy):
    play_both(preset, changes, seed, policy)


@given(st.sampled_from(PRESETS), CHANGES, st.integers(0, 2**32))
def test_any_captures_make_the_yaku_that_the_oracle_finds(preset, changes, seed):
    rng, options = random.Random(seed), oracle.options(preset, **changes)
    rules = hanafuda_env.rules("koikoi", preset, **changes)
    for size in range(49):
        cards, calls, round = rng.sample(range(48), size), rng.randrange(3), rng.randrange(30)
        found = hanafuda_env.yaku("koikoi", cards, rules, calls=calls, round=round)
        assert found == oracle.yaku(options, cards, calls > 0, round)


@pytest.mark.parametrize("four_of_a_month", [0, 6, "redeal"])
@pytest.mark.parametrize("four_pairs", [0, 6, "redeal"])
def test_a_set_deal_is_refused_exactly_when_the_oracle_deals_again(four_of_a_month, four_pairs):
    changes = {
        "four_of_a_month": four_of_a_month,
        "four_pairs": four_pairs,
        "redeal_field_pairs": not four_pairs,
    }
    rules, options = hanafuda_env.rules(**changes), oracle.options("classic", **changes)
    rng = random.Random(0)
    for deal in (shuffled_deal(rng) for _ in range(400)):
        if oracle.is_dealt_again(options, deal["hands"], deal["field"]):
            with pytest.raises(HanafudaError, match="would deal it again"):
                Game(rules=rules, deals=[deal], seed=0)
        else:
            assert list(Game(rules=rules, deals=[deal], seed=0).stock) == deal["stock"]
