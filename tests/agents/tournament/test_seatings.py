"""Tables of three or more: both ways of a pair, and mixed tables."""

import itertools
from collections import Counter

import numpy as np
import pytest

from hanafuda_agents import arena
from hanafuda_agents.tournament.seatings import plan_seatings
from hanafuda_env import HanafudaNotice, read_records
from hanafuda_env.core.setup import make_setup
from tests.agents.support import Lowest

THREE = {"game": "blumenkoenig", "players": 3, "rounds": 1, "workers": 1}


def by_names(results):
    return {(pair.a, pair.b): pair for pair in results.pairs + results.reversed_pairs}


@pytest.mark.parametrize("mixed", [False, True])
@pytest.mark.parametrize("agents", [["random", "easy"], ["random", "easy", Lowest]], ids=["two", "three"])
def test_any_order_of_names_gives_the_same_ratings_and_pairs(agents, mixed):
    found = [arena(order, **THREE, matches=18, mixed=mixed) for order in itertools.permutations(agents)]
    ratings = [
        {one.name: (one.rating, one.rating_low, one.rating_high) for one in each.agents} for each in found
    ]
    assert all(one == ratings[0] for one in ratings)
    assert all(by_names(one) == by_names(found[0]) for one in found)
    assert ratings[0]["easy"] > ratings[0]["random"]


def test_pairs_keep_the_first_named_alone_and_the_reversed_ones_are_the_other_way():
    results = arena(["random", "easy"], **THREE, matches=18)
    assert results.pairs == arena(["random", "easy"], **THREE, matches=18, one_way=True).pairs
    assert results.reversed_pairs == arena(["easy", "random"], **THREE, matches=18, one_way=True).pairs


@pytest.mark.parametrize("kind", [{}, {"one_way": True}, {"mixed": True}])
def test_the_cross_table_shows_the_seatings_that_were_played_and_no_other(kind):
    results = arena(["random", "easy", Lowest], **THREE, matches=18, **kind)
    (axes,) = results.plot().axes
    names = [label.get_text() for label in axes.get_yticklabels()]
    cells = [(*map(round, text.get_position()), text.get_text()) for text in axes.texts]
    shown = {(names[row], names[column]): text for column, row, text in cells if text.endswith("%")}
    assert shown == {names: f"{pair.win_rate:.1%}" for names, pair in by_names(results).items()}
    assert len(shown) == (3 if "one_way" in kind else 6)


@pytest.mark.parametrize(("agents", "players"), [(2, 3), (3, 3), (4, 3), (3, 5), (4, 4), (7, 6)])
def test_in_every_mixed_deal_each_agent_has_each_seat_and_follows_as_often_as_it_leads(agents, players):
    setup = make_setup("blumenkoenig", None, players, 1)
    seatings = plan_seatings(setup, 0, "abcdefg"[:agents], True, False)
    for deal in range(4):
        tables = [
            seating.names_by_seat(deal * seating.matches_per_deal + turn)
            for seating in seatings
            for turn in range(seating.matches_per_deal)
        ]
        seats = Counter(place for table in tables for place in enumerate(table))
        assert len(seats) == agents * players and len(set(seats.values())) == 1
        assert {len(set(table)) for table in tables} == {min(agents, players)}
        neighbours = Counter(pair for table in tables for pair in itertools.pairwise(table))
        assert all(neighbours[b, a] == count for (a, b), count in neighbours.items())


@pytest.mark.parametrize("agents", [2, 4])
def test_a_mixed_result_is_that_of_the_recorded_tables_that_had_both(agents, tmp_path):
    path = tmp_path / "mixed.jsonl"
    results = arena(
        ["random", "easy", Lowest, "random"][:agents], **THREE, matches=12, mixed=True, record=path
    )
    assert len(by_names(results)) == agents * (agents - 1)
    for (a, b), pair in by_names(results).items():
        shared = [one for one in read_records(path) if {a, b} <= set(one.info["agents"])]
        shares = [
            (score == max(one.scores)) / one.scores.count(max(one.scores))
            for one in shared
            for name, score in zip(one.info["agents"], one.scores, strict=True)
            if name == a
        ]
        assert (pair.matches, pair.win_rate) == (len(shared), pytest.approx(np.mean(shares)))


def test_mixing_a_table_of_two_sides_changes_nothing_and_says_so():
    settings = {"rounds": 1, "matches": 4, "workers": 1}
    with pytest.warns(HanafudaNotice, match="has two sides"):
        results = arena(["easy", "random"], **settings, mixed=True)
    assert not results.mixed and results.pairs == arena(["easy", "random"], **settings).pairs
