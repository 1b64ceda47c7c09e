"""The arena that stops at a verdict, and the tests behind it."""

import numpy as np
import pytest

from hanafuda_agents import AgentError, arena
from hanafuda_agents.tournament.chunks import do_job
from hanafuda_agents.tournament.sequential import BettingSequence, NormalSequence, verdict_of
from hanafuda_env import read_records
from tests.agents.support import Lowest

SETTINGS = {"agents": ["random", "easy", "easy"], "rounds": 2, "decide": 0.05, "workers": 1}


def stopped(sequence, deals, margin):
    """The verdict on a stream of deals that is looked at after every 16."""
    for chunk in deals.reshape(-1, 16):
        sequence.add(chunk)
        if (verdict := verdict_of(sequence, 0.5, margin)) != "open":
            break
    return verdict


@pytest.mark.parametrize("kind", [BettingSequence, NormalSequence])
@pytest.mark.parametrize(
    ("rate", "right"), [(0.5, {"level"}), (0.55, {"a"}), (0.45, {"b"})], ids=["equal", "margin", "-margin"]
)
def test_repeated_looks_give_a_wrong_verdict_or_interval_at_most_5_times_in_100(kind, rate, right):
    wrong = 0
    for deals in np.random.default_rng(0).binomial(2, rate, (60, 4096)) / 2:
        verdict, (low, high) = stopped(sequence := kind(), deals, 0.05), sequence.interval()
        wrong += verdict not in right or not low <= rate <= high
    assert wrong <= 3


def test_the_gamblers_capital_is_fair_at_the_true_rate():
    """Which is all that Ville's inequality asks."""
    for above in (True, False):
        expected = 0
        for wins, chance in enumerate([0.7**2, 2 * 0.3 * 0.7, 0.3**2]):
            sequence = BettingSequence()
            sequence.add(np.array([1.0] * wins + [0.0] * (2 - wins)))
            expected += chance * np.exp(sequence._evidence(0.3, above))
        assert expected == pytest.approx(0.025)


def test_adjusted_shares_decide_nothing_before_their_burn_in():
    assert stopped(NormalSequence(), np.ones(16), 0.05) == "open"
    assert stopped(NormalSequence(), np.ones(32), 0.05) == "a"


def test_each_pair_stops_at_its_verdict_which_its_interval_bears_out(tmp_path):
    results = arena(**SETTINGS, record=tmp_path / "record")
    worse, _, level = results.pairs
    assert [pair.verdict for pair in results.pairs] == ["b", "b", "level"]
    assert worse.win_rate_high < 0.5 and 0.45 < level.win_rate_low < 0.5 < level.win_rate_high < 0.55
    assert len(list(read_records(tmp_path / "record"))) == sum(pair.matches for pair in results.pairs) < 2000
    fixed = arena(**SETTINGS | {"decide": None}, matches=worse.matches).pairs[0]
    assert fixed.win_rate == worse.win_rate and worse.win_rate_high > fixed.win_rate_high
    assert arena(**SETTINGS, matches=level.matches - 32).pairs[2].verdict == "open"


def test_a_verdict_depends_neither_on_the_workers_nor_on_an_interruption(tmp_path):
    path, pairs = tmp_path / "one", arena(**SETTINGS, record=tmp_path / "one").pairs
    whole = path.read_bytes()
    assert arena(**SETTINGS | {"workers": 2}, record=tmp_path / "two").pairs == pairs
    assert (tmp_path / "two").read_bytes() == whole
    for length in (len(whole) // 7, len(whole) // 2, len(whole)):
        path.write_bytes(whole[:length])
        assert arena(**SETTINGS, record=path, resume=True).pairs == pairs
        assert path.read_bytes() == whole


def test_a_longer_record_gives_the_same_verdict_and_keeps_all_its_matches(tmp_path):
    settings, path = SETTINGS | {"agents": ["random", "easy"]}, tmp_path / "record"
    arena(**settings | {"decide": None}, matches=330, record=path)
    before = path.read_bytes()
    assert arena(**settings, record=path, resume=True).pairs == arena(**settings).pairs
    assert path.read_bytes() == before


def test_a_fault_past_the_verdict_is_not_the_arenas(monkeypatch):
    """Workers that run ahead meet it, and one worker does not."""

    def far_ahead(jobs, agents, *_):
        for job in list(jobs):
            yield do_job(job, agents) if job.chunk.deals.start < 160 else AgentError("too late")

    settings = SETTINGS | {"agents": ["random", "easy"], "matches": 640}
    expected = arena(**settings).pairs
    monkeypatch.setattr("hanafuda_agents.tournament.arena.play_all", far_ahead)
    assert arena(**settings).pairs == expected


@pytest.mark.parametrize("mixed", [False, True])
def test_at_a_table_of_three_a_verdict_is_against_an_equal_share(mixed):
    agents = ["easy", "random", Lowest, Lowest][0 if mixed else 2 :]
    results = arena(agents, "blumenkoenig", rounds=1, decide=0.2, mixed=mixed, workers=1)
    verdicts = {(pair.a, pair.b): pair.verdict for pair in results.pairs + results.reversed_pairs}
    assert verdicts["Lowest", "Lowest #2"] == verdicts["Lowest #2", "Lowest"] == "level"
    assert not mixed or (verdicts["easy", "random"], verdicts["random", "easy"]) == ("a", "b")
