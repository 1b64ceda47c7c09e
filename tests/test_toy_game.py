"""A game of rules and observation alone: what it gets, and how the rest is refused.

The shared suite plays it too, wherever a test is marked `every_setup_and_toy`.
"""

import subprocess
import sys
from pathlib import Path

import gymnasium
import pytest

import hanafuda_agents
import hanafuda_env
import hanafuda_training
from hanafuda_app.web.catalogue import Catalogue
from hanafuda_app.web.messages import Settings
from hanafuda_env import Game, HanafudaError, View
from tests import toy_game
from tests.support import play, play_out

pytestmark = pytest.mark.usefixtures("toy")
GAME = toy_game.NAME


def test_the_pages_code_is_a_short_file_that_the_linter_passes():
    assert len(toy_game.SOURCE.splitlines()) <= 160
    name = f"--stdin-filename=hanafuda_env/games/{GAME}/__init__.py"
    command = [sys.executable, "-m", "ruff", "check", name]
    done = subprocess.run(command, input=toy_game.SOURCE, cwd=Path(__file__).parents[1], text=True)
    assert done.returncode == 0


def test_a_card_captures_its_month_and_emptying_the_field_earns_the_bonus():
    hands, field = [[0, 8, 16, 20, 24], [4, 28, 32, 36, 40]], [1, 2, 3, 5, 6, 7, 9, 10]
    stock = sorted(set(range(48)).difference(field, *hands))
    deal = {"dealer": 0, "hands": hands, "field": field, "stock": stock}
    game = play(Game(GAME, {"bonus": 7}, rounds=1, deals=[deal]), 0, 4, 8)
    assert (game.field, game.captures) == ((), ((0, 1, 2, 3, 8, 9, 10), (4, 5, 6, 7)))
    assert play_out(game).scores == (7 + 7, 4)


def test_the_gymnasium_environments_play_it_against_random():
    envs = gymnasium.make_vec(toy_game.ID, 4, opponent="random", rounds=1)
    info = envs.reset(seed=0)[1]
    for _ in range(5):
        _, _, terminated, _, info = envs.step(info["action_mask"].argmax(axis=1))
    assert terminated.all()
    assert not info["illegal_action"].any()


def test_a_plain_network_trains_on_it(tmp_path):
    config = {"game": GAME, "steps": 256, "network": {"kind": "mlp"}, "ppo": {"num_envs": 8}}
    config["evaluation"] = {"every": 0, "opponents": [], "final_opponents": ["random"], "final_matches": 4}
    run = hanafuda_training.train(config, tmp_path / "run", progress=False)
    assert (run.steps, run.pairs[0].matches) == (256, 4)
    game = Game(GAME, seed=0)
    assert hanafuda_agents.load(run.checkpoint).act(game) in game.legal_actions()


NEEDS_A_PART = {
    **{
        f"{bot}: no `rate`, `evaluate` or `position_key`": lambda bot=bot: hanafuda_agents.load(bot).act(
            Game(GAME)
        )
        for bot in ("easy", "hard", "nightmare")
    },
    "gymnasium: every bot but random": lambda: gymnasium.make(toy_game.ID),
    "arena: every bot but random": lambda: hanafuda_agents.arena(["random", "hard"], GAME),
    "champion: no afterstates": lambda: hanafuda_agents.load("champion").act(Game(GAME)),
    "master: no afterstates": lambda: hanafuda_agents.load("master").act(Game(GAME)),
    "search: no afterstates": lambda: hanafuda_agents.load(
        hanafuda_agents.network(GAME, kind="mlp"), search=True
    ).act(Game(GAME, seed=0)),
    "version 1: no afterstates": lambda: hanafuda_env.vector(GAME, version=1),
    "network: no afterstates": lambda: hanafuda_agents.network(GAME, kind="afterstates"),
    "tables: no `piles`": lambda: hanafuda_agents.network(GAME),
    "server: every bot but random": lambda: Catalogue(None).check(Settings(game=GAME, opponent="easy")),
    "position: no `from_cards`": lambda: View.from_cards(GAME, hand=[0]),
    "rounds: no `columns`": lambda: hanafuda_env.round_table(play_out(Game(GAME)).record()),
    "decisions: no `columns`": lambda: hanafuda_env.decision_table(play_out(Game(GAME)).record()),
}


@pytest.mark.parametrize("case", NEEDS_A_PART, ids=lambda case: case.partition(":")[0])
def test_what_needs_a_missing_part_is_refused_by_its_name(case):
    with pytest.raises(HanafudaError, match=r"Minnow has no .*add-a-game\.md") as error:
        NEEDS_A_PART[case]()
    assert case.partition(": ")[2] in str(error.value)
