"""Observation version 1: a row of codes for where each legal action leads."""

import hashlib

import numpy as np
import pytest
from pettingzoo.test import api_test

import hanafuda_env
from hanafuda_env import Game, card
from tests.support import (
    KOIKOI,
    STOP,
    every_koikoi_preset,
    never_stopping,
    play,
    positions,
    set_deal,
    swap_hidden,
)

LAYOUT = hanafuda_env.layout("koikoi", version=1)
CODEBOOK = Game().setup.codebook
MONTHS = [code.name for code in CODEBOOK.codes[:12]]
HOUSE = hanafuda_env.rules(
    "koikoi", "japan", month_yaku_points=1000, further_ribbon_points=3, end_at_zero=False
)


def rows(game, seat=None):
    return LAYOUT.read(game.view(game.player if seat is None else seat).observation(1))["afterstates"]


def decisions(seeds, **table):
    for seed in range(seeds):
        for game in positions(Game(**table, seed=seed), seed, never_stopping):
            if not game.is_over:
                yield game


def moon_viewing(**table):
    """Seat 0 has captured the moon and the sake cup in its first turn, and is asked."""
    deal = set_deal(["moon"], field=[30, 34], stock=["sake cup"])
    return play(Game(**table, seed=0, deals=[deal]), "moon")


def test_version_1_is_version_0_and_then_the_afterstates():
    game = Game(seed=3)
    for seat in range(2):
        plain = game.view(seat).observation()
        assert np.array_equal(game.view(seat).observation(1)[: len(plain)], plain)
    assert rows(game, 1 - game.player) == ()


@pytest.mark.parametrize(
    "rules", ["classic", "bonus", "japan", HOUSE], ids=["classic", "bonus", "japan", "house"]
)
def test_rows_are_the_legal_actions_in_order_and_each_code_is_of_its_column(rules):
    starts = dict(zip(CODEBOOK.columns()._fields, CODEBOOK.first_codes(), strict=True))
    for game in decisions(3, rules=rules, rounds=14):
        found, field = rows(game), game.field
        picks = [one for one in game.legal_actions() if sum(other // 4 == one // 4 for other in field) == 2]
        assert [row["action"] for row in found] == sorted(
            game.legal_actions() + picks * (game.phase == "play")
        )
        for row in found:
            assert 1 <= row["rounds"] <= 12 and abs(row["lead"]) <= 127
            assert (row["gain"] > 0) == (row["action"] == STOP)
            if not row["gain"]:
                assert [
                    one.name
                    for one in CODEBOOK.codes
                    if not 0 <= row[one.name] - starts[one.name] < one.patterns
                ] == []


@every_koikoi_preset
def test_afterstates_do_not_depend_on_hidden_cards(setup):
    for number, game in enumerate(decisions(1, **setup, rounds=3)):
        assert rows(swap_hidden(game, game.player, number)) == rows(game)


@every_koikoi_preset
def test_a_stop_states_what_it_adds_to_the_lead(setup):
    stops = 0
    for game in decisions(4, **setup):
        if STOP in game.legal_actions():
            seat, row, after = game.player, rows(game)[0], play(game.clone(), STOP)
            leads = [one.scores[seat] - one.scores[1 - seat] for one in (game, after)]
            assert (row["lead"], row["gain"]) == (leads[0], leads[1] - leads[0])
            assert (row["rounds"], row["deals"]) == (game.rounds - game.round, game.dealer == seat)
            stops += 1
    assert stops > 10


def test_a_play_that_leads_to_a_pick_has_the_rows_of_that_pick():
    game = Game(seed=0, deals=[set_deal(["moon"], field=[29, 30])])
    foreseen = [row | {"action": 0} for row in rows(game) if row["action"] == card("moon")]
    assert foreseen == [row | {"action": 0} for row in rows(play(game, "moon"))]
    assert foreseen[0]["august"] != foreseen[1]["august"]


def test_a_play_changes_the_code_of_its_own_month_only_and_a_months_plains_are_alike():
    game = Game(seed=0, deals=[set_deal([2, 3, 4], field=[8])])
    by_action = {row["action"]: row for row in rows(game)}
    assert by_action[2] | {"action": 3} == by_action[3]
    assert [month for month in MONTHS if by_action[2][month] != by_action[4][month]] == MONTHS[:2]


def test_the_opponents_way_of_leaving_the_moon_shows_in_its_month():
    def august(opponent_plays):
        deal = set_deal([4], [0, 10, 12], field=["moon", 1, 11], stock=[47], dealer=1, seed=1)
        game = play(Game(seed=0, deals=[deal]), opponent_plays)
        return next(row["august"] for row in rows(game) if row["action"] == 4)

    assert len({august(0), august(10), august(12)}) == 3  # for the crane, for plains, for nothing


def test_a_long_match_stands_as_twelve_rounds_with_a_smaller_lead():
    for rounds, lead in [(13, -5), (49, -2)]:
        game = play(moon_viewing(rounds=rounds), STOP)
        game.step(game.legal_actions()[0])
        while game.player == 0:
            game.step(game.legal_actions()[0])
        assert (game.scores, rows(game)[0]["rounds"], rows(game)[0]["lead"]) == ((5, 0), 12, lead)


def test_a_call_has_a_row_of_codes_and_a_stop_has_none():
    stop, call = rows(moon_viewing())
    assert (stop["action"], stop["gain"], call["action"], call["gain"]) == (STOP, 5, KOIKOI, 0)
    assert not any(stop[code.name] for code in CODEBOOK.codes)


def test_every_environment_gives_the_views_tensor():
    batch = hanafuda_env.vector(num_envs=5, seed=1, version=1, threads=2)
    step = batch.reset()
    for _ in range(40):
        for index in range(5):
            assert np.array_equal(
                step.observation[index], batch.game(index).view(step.player[index]).observation(1)
            )
        step = batch.step(batch.sample_actions())
    env = hanafuda_env.env("koikoi", rounds=1, version=1)
    env.reset(seed=2)
    for seat, agent in enumerate(env.agents):
        assert np.array_equal(env.observe(agent)["observation"], env.unwrapped.game.view(seat).observation(1))


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_version_1_keeps_to_its_space():
    env = hanafuda_env.env("koikoi", rules="japan", version=1)
    api_test(env, num_cycles=150)
    assert env.observation_space("player_0")["observation"].shape == (LAYOUT.size,)


def test_the_codes_never_change():
    """Shipped and users' networks look their weights up by these numbers."""
    digest = hashlib.sha256()
    for rules in ("classic", "bonus", "japan"):
        for game in decisions(3, rules=rules, rounds=14):
            digest.update(game.view(game.player).observation(1).astype("<f4").tobytes())
    assert (LAYOUT.size, CODEBOOK.size, digest.hexdigest()[:16]) == (898, 10_000, "dba5f3c721354b96")
