import itertools

import numpy as np
import pytest

from hanafuda_agents.tournament.ratings import ratings, ratings_with_intervals
from hanafuda_agents.tournament.rows import Pair
from hanafuda_agents.tournament.statistics import interval

TRUE = np.array([1600, 1480, 1420])
STRENGTHS = 10 ** (TRUE / 400)


def rated(shares, sides=2, mixed=False, matches_per_deal=2):
    """`shares` has each pair's by deal."""
    pairs = [
        Pair(str(a), str(b), matches_per_deal * len(one), one.mean(), *interval(one), 0)
        for (a, b), one in shares.items()
    ]
    names = sorted({name for pair in pairs for name in (pair.a, pair.b)})
    return np.array(ratings_with_intervals(names, pairs, list(shares.values()), sides, mixed))


def duels(rng, alike):
    """With `alike`, a deal's luck is the same in every pair."""
    pairs, luck = itertools.combinations(range(3), 2), rng.random((150, 2))
    draws = {pair: luck if alike else rng.random(luck.shape) for pair in pairs}
    return rated(
        {(a, b): (one < STRENGTHS[a] / STRENGTHS[[a, b]].sum()).mean(axis=1) for (a, b), one in draws.items()}
    )


def mixed_table(rng):
    wins = rng.multinomial(6, STRENGTHS / STRENGTHS.sum(), 150) / 6
    return rated({(a, b): wins[:, a] for a, b in itertools.permutations(range(3), 2)}, 3, True, 6)


@pytest.mark.parametrize(
    "play",
    [lambda rng: duels(rng, False), lambda rng: duels(rng, True), mixed_table],
    ids=["independent pairs", "pairs that share their luck", "mixed"],
)
def test_a_ratings_interval_covers_the_true_one_95_times_in_100(play):
    rng = np.random.default_rng(0)
    _, low, high = np.array([play(rng) for _ in range(300)]).transpose(2, 0, 1)
    coverage = np.mean((low <= TRUE) & (high >= TRUE), axis=0)
    assert coverage.min() >= 0.92 and coverage[0] <= 0.985


def test_two_agents_ratings_have_the_interval_of_their_win_rate():
    shares = np.random.default_rng(0).binomial(2, 0.6, 2000) / 2
    _, low, high = rated({(0, 1): shares})[0]
    assert [1 / (1 + 10 ** ((3000 - 2 * end) / 400)) for end in (low, high)] == pytest.approx(
        interval(shares), abs=0.001
    )


def test_an_unbeaten_agents_interval_is_finite_and_wide():
    rating, low, high = rated({(0, 1): np.ones(5)})[0]
    assert low < rating - 200 and rating + 200 < high < 3000


@pytest.mark.parametrize("seats", [2, 3])
def test_ratings_recover_the_strengths_that_made_the_results(seats):
    true = [1700, 1450, 1350]
    odds = {(a, b): 10 ** ((true[a] - true[b]) / 400) / (seats - 1) for a, b in [(0, 1), (0, 2), (1, 2)]}
    results = {pair: (one / (1 + one), 100_000) for pair, one in odds.items()}
    assert ratings(3, results, seats) == pytest.approx(true, abs=0.5)


def test_an_unbeaten_agents_rating_is_finite_and_grows_with_the_evidence():
    assert 1500 < ratings(2, {(0, 1): (1.0, 10)}, 2)[0] < ratings(2, {(0, 1): (1.0, 1000)}, 2)[0] < 3000
