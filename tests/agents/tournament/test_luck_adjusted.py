import csv
import dataclasses
import functools
import math

import numpy as np
import pytest

from hanafuda_agents import arena
from hanafuda_agents.luck.adjustment import luck_by_side
from hanafuda_agents.luck.value_function import ValueFunction
from hanafuda_agents.solver.exact import exact_win_rate
from hanafuda_agents.tournament.statistics import adjusted_interval
from hanafuda_env import read_records
from hanafuda_env.core.setup import make_setup
from tests.agents.support import Lowest

TINY = {"agents": ["easy", "random"], "rules": "tiny", "workers": 1}
LUCK = "hanafuda_agents.tournament.chunks.luck_by_side"
BAD = ValueFunction(slip=1.0, gap_scale=math.inf, playouts=0)


def test_the_adjusted_rate_is_the_share_less_the_luck_and_the_other_keys_stay_raw(tmp_path):
    results = arena(**TINY, matches=40, luck_adjusted=True, record=tmp_path / "record")
    games = [record.final() for record in read_records(tmp_path / "record")]
    shares = [
        game.setup.share_of(game.scores, number % 2) - luck_by_side(game)[number % 2]
        for number, game in enumerate(games)
    ]
    (pair,), plain = results.pairs, arena(**TINY, matches=40)
    adjusted = pair.adjusted_win_rate, pair.adjusted_win_rate_low, pair.adjusted_win_rate_high
    assert adjusted == pytest.approx(
        (np.mean(shares), *adjusted_interval(np.reshape(shares, (20, 2)).mean(1)))
    )
    assert pair.to_dict().items() > plain.pairs[0].to_dict().items()
    assert [one.rating for one in results.agents] == [one.rating for one in plain.agents]


def test_a_plain_record_is_adjusted_afterwards_without_playing_again(tmp_path, monkeypatch):
    settings, path = TINY | {"agents": [Lowest, "random"], "matches": 40}, tmp_path / "record"
    expected = arena(**settings, luck_adjusted=True).pairs
    arena(**settings, record=path)
    before = path.read_bytes()
    monkeypatch.delattr(Lowest, "choose")
    assert arena(**settings, luck_adjusted=True, record=path, resume=True).pairs == expected
    assert path.read_bytes() == before


def test_the_stock_counts_as_seen_at_just_the_tables_of_an_agent_that_sees_all(monkeypatch):
    class Peeks(Lowest):
        sees_all = True

    monkeypatch.setattr(LUCK, lambda game, stock_is_seen: np.full(2, 1.0 * stock_is_seen))
    pairs = arena(**TINY | {"agents": ["easy", Peeks, "random"]}, matches=2, luck_adjusted=True).pairs
    assert [pair.win_rate - pair.adjusted_win_rate for pair in pairs] == [1, 0, 1]


def test_each_side_of_a_mixed_table_loses_its_own_luck(monkeypatch):
    def all_luck(game, _):
        return np.array([game.setup.share_of(game.scores, side) for side in range(3)]) - 1 / 3

    monkeypatch.setattr(LUCK, all_luck)
    agents = ["easy", "random", "random"]
    results = arena(agents, "blumenkoenig", rounds=1, luck_adjusted=True, decide=0.1, mixed=True, workers=1)
    for pair in results.pairs + results.reversed_pairs:
        assert (pair.adjusted_win_rate, pair.verdict) == (pytest.approx(1 / 3), "level")
    assert results.pairs[0].win_rate_low > 1 / 3


def test_the_text_the_csv_and_the_picture_show_the_adjusted_rate_and_the_verdict(tmp_path):
    results = arena(**TINY, luck_adjusted=True, decide=0.01)
    (pair,) = results.pairs
    rate, easy = f"{pair.adjusted_win_rate:.1%}", results.agents[0]
    assert all(part in repr(results) for part in (rate, "better", f"{easy.rating_low:.0f} to "))
    assert {rate, "better", "worse"} <= {text.get_text() for text in results.plot().axes[0].texts}
    results.to_csv(tmp_path / "pairs.csv")
    with (tmp_path / "pairs.csv").open(newline="") as file:
        (row,) = csv.DictReader(file)
    assert row.items() >= {key: str(value) for key, value in dataclasses.asdict(pair).items()}.items()


def test_on_tiny_the_adjusted_interval_covers_the_exact_rate_even_with_a_bad_value_function(monkeypatch):
    monkeypatch.setattr(LUCK, functools.partial(luck_by_side, value_function=BAD))
    exact = exact_win_rate("easy", "random", make_setup("koikoi", "tiny"))
    pairs = [arena(**TINY, matches=64, seed=seed, luck_adjusted=True).pairs[0] for seed in range(20)]
    assert sum(not one.adjusted_win_rate_low <= exact <= one.adjusted_win_rate_high for one in pairs) <= 2
    rates = [pair.adjusted_win_rate for pair in pairs]
    assert abs(np.mean(rates) - exact) < 3 * np.std(rates, ddof=1) / 20**0.5


def test_on_tiny_a_difference_right_at_the_margin_is_seldom_called_level():
    lead = exact_win_rate("easy", "random", make_setup("koikoi", "tiny")) - 0.5
    verdicts = [arena(**TINY, seed=seed, decide=lead, matches=20_000).pairs[0].verdict for seed in range(20)]
    assert verdicts.count("a") >= 19
