import random

from hypothesis import given
from hypothesis import strategies as st

import hanafuda_env
from hanafuda_env import Game
from tests.env.games.blumenkoenig import oracle
from tests.support import at_random, play_out

options = st.fixed_dictionaries(
    {
        "draw": st.sampled_from(["always", "after_miss"]),
        "must_capture": st.booleans(),
        "five_lights_add": st.booleans(),
    }
)
seeds = st.integers(0, 2**32)


@given(options, st.integers(3, 6), seeds)
def test_every_position_and_score_agrees_with_the_oracle(changes, players, seed):
    rules = hanafuda_env.rules("blumenkoenig", **changes)
    game, rng, totals = Game("blumenkoenig", rules, players, 2, seed), random.Random(seed), [0] * players
    while not game.is_over:
        plain = oracle.Round(game.record().deals[-1], rules)
        while plain.player is not None:
            assert (game.player, game.pending, list(game.stock)) == (plain.player, plain.pending, plain.stock)
            assert [*map(set, (game.field, *game.hands, *game.captures))] == [
                plain.field,
                *plain.hands,
                *plain.captures,
            ]
            assert game.legal_actions() == sorted(plain.legal())
            assert list(game.view(0).points) == plain.scores()
            game.step(action := at_random(game, rng))
            plain.step(action)
        totals = [total + points for total, points in zip(totals, plain.scores(), strict=True)]
        assert list(game.scores) == totals
        assert game.is_over or game.dealer == plain.next_leader()


@given(st.sets(st.integers(0, 47)), st.booleans(), st.booleans())
def test_any_captures_score_as_the_oracle_says(cards, the_rest, five_lights_add):
    cards = set(range(48)) - cards if the_rest else cards
    bonuses = hanafuda_env.yaku("blumenkoenig", cards, {"five_lights_add": five_lights_add})
    assert oracle.card_points(cards) + sum(bonuses.values()) == oracle.score(cards, five_lights_add)


@given(st.integers(3, 6), seeds)
def test_card_points_total_264_in_every_round(players, seed):
    events = play_out(Game("blumenkoenig", players=players, rounds=2, seed=seed), seed).events(0)
    points = [event.points for event in events if event.kind == "cards"]
    assert (len(points), sum(points[:players]), sum(points[players:])) == (2 * players, 264, 264)
