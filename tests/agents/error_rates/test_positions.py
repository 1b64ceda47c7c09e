import numpy as np
import pytest

from hanafuda_agents.error_rates.positions import ALIKE, SHIPPED, read_positions
from hanafuda_agents.players.champion import Champion
from hanafuda_agents.search.equivalent_actions import choices
from hanafuda_env import View
from scripts import ship_positions as generator
from tests.agents.support import ROOT


def view_at(positions, row):
    game = positions.matches.part(np.array([row])).game(0)
    return game.view(game.player)


def test_at_least_20000_positions_of_separate_matches_ship_in_under_2_mb():
    assert len(set(read_positions().matches.states["seed"].tolist())) >= 20_000
    assert SHIPPED.stat().st_size < 2_000_000


def test_every_position_has_a_choice_and_a_value_for_each():
    shipped = read_positions()
    for row in range(0, len(shipped.best), 50):
        groups = choices(view_at(shipped, row))
        assert len(groups) > 1 and any(shipped.best[row] in group for group in groups)
        assert len({ALIKE[group[0]] for group in groups}) == len(groups)
        assert all(len(set(shipped.losses[row, list(group)])) == 1 for group in groups)


def test_the_weights_add_up_to_a_seats_decisions_in_a_match():
    importances = generator.play(Champion(), 200, np.random.default_rng(0))[1]
    assert read_positions().weights.mean() == pytest.approx((importances > 0).sum(axis=1).mean(), rel=0.05)


def test_a_file_of_version_1_opens():
    old = read_positions(ROOT / "tests/data/positions-v1.safetensors")
    assert (len(old.best), old.best[0], view_at(old, 0).hand) == (4, 19, (7, 13, 15, 19, 32, 33, 36))
    assert (old.weights.sum(), old.losses.sum(), old.errors.sum()) == pytest.approx(
        (155.5, 43.62, 14.81), abs=0.01
    )


def test_a_call_loses_against_a_stop_that_wins_the_match():
    view = View.from_cards(
        hand=[2, 6, 14, 18, 23, 27, 39],
        field=[0, 5, 22, 26, 38, 46],
        captures=[[8, 10, 32, 34], []],
        phase="decide",
        round=5,
        scores=[0, 4],
    )
    found = generator.roll_out(Champion(), view, 200, np.random.default_rng(0))
    stop, call = 100 * generator.losses_of(found)
    assert stop == 0 and 5 < call < 60


def test_the_true_loss_lies_between_the_two_estimates_and_close_to_their_mean():
    rng, count, folds = np.random.default_rng(0), 40_000, generator.FOLDS
    truth = rng.normal(0, generator.PRIOR_ERROR[0], (count, 2))
    noise = generator.PRIOR_ERROR[0] * 2  # of one world; each fold has one
    sums = rng.normal(truth.reshape(-1, 1), noise, (2 * count, folds))
    blocks = {"choice_counts": np.full(count, 2), "stakes": np.ones(count), "gaps": np.zeros(2 * count)}
    blocks |= {"sums": sums, "worlds": np.ones_like(sums), "variances": np.full(2 * count, noise**2)}
    best = truth.max(axis=1).mean()
    low, high = (one.mean() for one in generator.best_values(blocks))
    assert low < 0.85 * best and high > 1.15 * best
    assert generator.losses_of(blocks).mean() == pytest.approx(best, rel=0.04)


def test_the_generator_keeps_its_blocks_and_ships_what_it_rolled_out(tmp_path, monkeypatch):
    make_block = generator.make_block
    monkeypatch.setattr(generator, "make_block", lambda number: make_block(number, 6, 40))
    block = generator.stored_block(tmp_path, 0)
    monkeypatch.delattr(generator, "make_block")
    generator.ship(generator.stored_block(tmp_path, 0), tmp_path / "file")
    shipped = read_positions(tmp_path / "file")
    owners = shipped.matches.rows.repeat(block["choice_counts"])
    assert shipped.losses[owners, block["actions"]] == pytest.approx(
        100 * generator.losses_of(block), 0.01, 1e-3
    )
