"""The learners take any game, any deck and any number of seats."""

import numpy as np
import pytest

import hanafuda_training
from hanafuda_env.core.registry import GAMES
from hanafuda_training.config.loading import load_config
from hanafuda_training.exploits import exploit
from hanafuda_training.learners.base import make_learner

SEATS = [
    ("blumenkoenig", "classic", 6),
    ("gardening", "classic", 2),
    ("sakura", "pairs", 4),
    ("koikoi", "small", 2),
]
QUIET = {"threads": 1, "evaluation": {"every": 0, "final_opponents": ["random"], "final_matches": 12}}


@pytest.mark.parametrize(("game", "rules", "players"), SEATS)
@pytest.mark.parametrize("config", ["quick", "mmd", "dmc", "td"])
def test_a_resumed_run_repeats_an_unbroken_one(config, game, rules, players, tmp_path):
    learner = load_config(config).learner
    overrides = {"game": game, "rules": rules, "players": players, "rounds": 1, "network.width": 64, **QUIET}
    overrides[learner] = {"num_envs": 8, "rollout": 64, "learning_rate": 1e-3, "final_learning_rate": 1e-3}
    steady = {"ppo": {"entropy": 0.02, "sharpening": 0}, "mmd": {"magnet": 0}, "td": {"temperature": 0.0005}}
    overrides[learner] |= steady.get(learner, {})
    whole = hanafuda_training.train(config, tmp_path / "whole", overrides | {"steps": 1024})
    hanafuda_training.train(config, tmp_path / "parts", overrides | {"steps": 512})
    resumed = hanafuda_training.train(config, tmp_path / "parts", overrides | {"steps": 1024}, resume=True)
    assert resumed.checkpoint.read_bytes() == whole.checkpoint.read_bytes()
    assert resumed.pairs == whole.pairs and whole.pairs[0].matches == 12


@pytest.mark.parametrize("game", [game for game in GAMES if game != "koikoi"])
def test_a_short_run_beats_random(game, tmp_path):
    settings = QUIET | {"steps": 200_000, "rounds": 1, "td.minibatch": 512, "td.num_envs": 128}
    run = hanafuda_training.train(f"quick-{game}", tmp_path, settings | {"evaluation.final_matches": 300})
    assert run.pairs[0].win_rate_low > (0.45 if game == "hachihachi" else 0.6)  # a third is its equal share


def test_a_forecast_is_of_the_change_of_the_lead_over_the_best_other_seat_in_the_games_unit():
    small = {"players": 4, "rounds": 3, "td.num_envs": 4, "td.rollout": 110, "threads": 1}
    learner = make_learner(load_config("quick-blumenkoenig", small))
    learner.update()
    rollout = learner.collector.rollout
    for row in range(4):
        scores = list(dict.fromkeys(one.scores for one in learner.matches.game(row).record().replay()))
        leads = np.array([[learner.setup.lead_of(one, seat) for seat in range(4)] for one in scores])
        expected = np.diff(np.sign(leads) * np.ceil(np.abs(leads) / 4), axis=0)
        assert len(expected) == 2
        assert rollout.gains[rollout.round_done[:, row], row].tolist() == expected.tolist()


def test_a_draw_of_gardening_is_worth_an_equal_share():
    learner = make_learner(load_config("quick-gardening", {"players": 4, "td.num_envs": 4}))
    assert ((1 + learner.network.equity[0, 0, 126:129]) / 2).tolist() == [0, 1 / 4, 1]


@pytest.mark.filterwarnings("ignore::hanafuda_env.HanafudaNotice")
def test_a_best_response_starts_from_that_games_champion(tmp_path):
    small = {"steps": 256, "td.num_envs": 8, "td.rollout": 32, "threads": 1, "evaluation.final_matches": 40}
    found = exploit("random", {"game": "blumenkoenig", "players": 4, "rounds": 1, **small}, tmp_path)
    assert found.leads[1] == found.win_rate_low - 1 / 4 > 0
