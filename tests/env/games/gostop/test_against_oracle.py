import random

from hypothesis import given, settings
from hypothesis import strategies as st

import hanafuda_env
from hanafuda_env import Game
from tests.env.games.fishing.support import dealt, zones
from tests.env.games.gostop import oracle

SWITCHES = (
    *("shake_any_time", "pick_before_turning", "each_last_turn", "stacks_always_steal", "cup_counts_as_both"),
    *("late_goes_add", "meongtta_for_all", "pibak_at_zero", "first_go_pays", "no_captures_exempt"),
    "third_go_drops_points",
)
options = st.just({}) | st.fixed_dictionaries(
    {
        **dict.fromkeys(SWITCHES, st.booleans()),
        "threshold": st.sampled_from(["usual", 1, 12]),
        "chongtong_points": st.sampled_from(["threshold", 10]),
        "pair_bombs": st.sampled_from(["off", "plain", "doubling"]),
        "own_stack_steals": st.integers(0, 4),
        "side_payments": st.sampled_from(["none", "ppeok", "all"]),
        "pibak_limit": st.sampled_from(["usual", 6]),
        "carry_cap": st.sampled_from([1, 8]),
        "gobak_of_three": st.sampled_from(["both", "double", "double and both"]),
    }
)
players, seeds = st.integers(2, 3), st.integers(0, 2**32)


def agree(game, rng):
    """Mostly calling go and declaring, which chance alone seldom repeats."""
    totals, carry = [0] * game.players, 1
    while not game.is_over:
        plain = oracle.Round(game.record().deals[-1], game.rules, carry)
        while plain.player is not None:
            view, legal = game.view(0), game.legal_actions()
            assert (game.player, game.phase.split("_")[0], game.pending) == (
                plain.player,
                plain.phase,
                plain.pending,
            )
            assert (legal, list(game.stock), view.flipped) == (
                sorted(plain.legal),
                plain.stock,
                plain.flipped,
            )
            assert zones(game) == [plain.field | {plain.flipped} - {None}, *plain.hands, *plain.captures]
            counters = view.goes, view.needs, view.doublings, view.empty_turns, view.ppeoks
            assert [*map(list, counters)] == [
                plain.goes,
                plain.needs,
                plain.doublings,
                plain.empty_turns,
                plain.ppeoks,
            ]
            assert view.carry == carry
            assert plain.phase == "pick" or list(view.points) == plain.scores()
            action = legal[-1] if legal[-1] > oracle.STOP and rng.random() < 0.7 else rng.choice(legal)
            game.step(action)
            plain.step(action)
        totals, carry = [total + paid for total, paid in zip(totals, plain.paid, strict=True)], plain.carry
        assert list(game.scores) == totals and sum(game.scores) == 0
        assert game.is_over or game.dealer == (plain.dealer if plain.winner is None else plain.winner)


@settings(max_examples=120)
@given(options, players, seeds)
def test_every_position_and_payment_agrees_with_the_oracle_and_settles_to_zero(changes, players, seed):
    agree(Game("gostop", changes, players, 4, seed), random.Random(seed))


@given(options, players, seeds, st.sampled_from([[0, 1, 2], [0, 1, 2, 3], [0, 1, 2, 44, 45, 46]]))
def test_so_do_hands_that_shake_bomb_or_hold_a_whole_month(changes, players, seed, hand):
    hands = [[8, 9, 10, 11] if seed % 5 == 0 else [8, 9], *[()] * (players - 2), hand]
    game = dealt("gostop", hands, [10, 11] * (seed % 5 == 1), seed=seed, dealer=seed % players, **changes)
    agree(game, random.Random(seed))


@given(st.sets(st.integers(0, 47)), st.booleans(), st.booleans())
def test_any_captures_score_as_the_oracle_says(cards, the_rest, both):
    cards = set(range(48)) - cards if the_rest else cards
    rows = hanafuda_env.yaku("gostop", cards, {"cup_counts_as_both": both})
    assert sum(rows.values()) == oracle.card_score(cards, both)
