import numpy as np
import pytest

from hanafuda_agents.tournament.statistics import adjusted_interval, interval, shares_and_margins


def test_a_tie_shares_the_win_and_the_margin_is_against_the_others_mean():
    scores = np.array([[5, 1, 0], [4, 4, 1], [2, 2, 2], [9, 0, 3]])
    shares, margins = shares_and_margins(scores, np.array([0, 1, 2, 1]))
    assert shares.tolist() == [1, 1 / 2, 1 / 3, 0]
    assert margins.tolist() == [4.5, 1.5, 0, -6]


@pytest.mark.parametrize("deals", [10, 200])
@pytest.mark.parametrize(
    "chances",  # that a deal is lost twice, split, or won twice
    [(0.25, 0.5, 0.25), (0.5, 0, 0.5), (0.05, 0.8, 0.15), (0.01, 0.08, 0.91)],
    ids=["independent", "alike", "decided by the cards", "lopsided"],
)
def test_the_interval_covers_the_true_rate_95_times_in_100(chances, deals):
    rate = chances[1] / 2 + chances[2]
    samples = np.random.default_rng(0).choice([0, 0.5, 1], (1000, deals), p=chances)
    coverage = np.mean([low <= rate <= high for low, high in map(interval, samples)])
    assert 0.93 <= coverage <= (0.985 if deals == 200 else 1)


def test_the_interval_is_narrow_where_the_two_matches_of_a_deal_cancel():
    split, alike = np.ptp(interval(np.full(200, 0.5))), np.ptp(interval(np.tile([0.0, 1.0], 100)))
    independent = 2 * 1.96 * np.sqrt(0.25 / 400)
    assert 0 < split < independent / 3
    assert alike == pytest.approx(independent * np.sqrt(2), rel=0.05)


def test_a_few_wins_do_not_claim_certainty():
    assert interval(np.ones(1)) == (0, 1)
    low, high = interval(np.ones(5))
    assert low < 0.6 and high == 1


@pytest.mark.parametrize("deals", [3, 20, 300])
@pytest.mark.parametrize("rare", [0, 0.02, 0.2], ids=["normal", "rare upsets", "skewed"])
def test_the_adjusted_interval_covers_the_true_rate_with_few_deals_and_rare_upsets(rare, deals):
    rng = np.random.default_rng(0)
    noise = rng.normal(0, 0.02 if rare else 0.6, (1000, deals))
    samples = 0.7 + noise - 0.5 * ((rng.random(noise.shape) < rare) - rare)
    coverage = np.mean([low <= 0.7 <= high for low, high in map(adjusted_interval, samples)])
    assert 0.935 <= coverage <= (0.97 if deals == 300 else 1)


def test_an_adjusted_interval_keeps_to_possible_rates_but_holds_its_estimate():
    assert adjusted_interval(np.array([0.4])) == (0, 1)
    assert adjusted_interval(np.tile([0.8, 1.1], 5))[1] == 1
    assert adjusted_interval(np.full(1000, 1.25)) == (1, 1.25)
