import copy
import pickle
import subprocess
import sys
import warnings

import pytest

import hanafuda_env
from hanafuda_agents import arena, load
from hanafuda_agents.networks.tensor_files import read_tensors
from hanafuda_agents.players import champion
from hanafuda_env import Game, HanafudaError, HanafudaNotice
from hanafuda_training.config.loading import load_config
from tests.support import DEFAULT_SETUPS, KOIKOI, KOIKOI_SETUPS, STOP, play, set_deal, setup_id

PRESETS = ["classic", "bonus", "japan"]


def offered_five_points(lead, rounds_left, rules="classic"):
    """Seat 0 has tsukimi after its first turn, and holds a match for the curtain on the field."""
    deal = set_deal(["moon", 10], field=[30, 34, "curtain"], stock=["sake cup"])
    game = Game(rules=rules, rounds=1 + rounds_left, seed=0, deals=[deal])
    game.states["scores"][0] += max(lead, 0), max(-lead, 0)
    game.states["opening_scores"] = game.states["scores"]
    return play(game, "moon")


@pytest.mark.parametrize("preset", PRESETS)
def test_each_preset_has_a_small_file_that_its_config_trained(preset):
    path = champion.FOLDER / f"koikoi-2-{preset}.safetensors"
    header, config = read_tensors(path, "checkpoint", 1)[0], load_config(f"champion-{preset}")
    assert path.stat().st_size <= 5_000_000
    assert hanafuda_env.rules("koikoi", header["rules"]).name == config.rules == preset
    assert header["network"] == config.network.shape.model_dump()
    assert 0 <= header["info"]["steps"] - config.steps < config.td.num_envs * config.td.rollout


@pytest.mark.parametrize("setup", DEFAULT_SETUPS[1:], ids=setup_id)
def test_each_other_game_has_a_small_file_that_its_config_trained(setup):
    path = champion.FOLDER / f"{setup['game']}-{setup['players']}-classic.safetensors"
    header, config = read_tensors(path, "checkpoint", 1)[0], load_config(f"champion-{setup['game']}")
    assert path.stat().st_size <= 5_000_000 and header["network"] == config.network.shape.model_dump()
    assert 0 <= header["info"]["steps"] - config.steps < config.td.num_envs * config.td.rollout


def test_the_second_generations_files_are_small_and_their_configs_trained_them():
    paths = list(champion.FOLDER.glob("*-2.safetensors"))
    assert paths and sum(path.stat().st_size for path in paths) <= 20_000_000
    for path in paths:
        game, _, preset, _ = path.stem.split("-")
        header = read_tensors(path, "checkpoint", 1)[0]
        config = load_config(f"champion2-{preset if game == 'koikoi' else game}")
        assert header["network"] == config.network.shape.model_dump()
        assert 0 <= header["info"]["steps"] - config.steps < config.td.num_envs * config.td.rollout


@pytest.mark.parametrize(
    ("game", "players"), [("blumenkoenig", 5), ("gardening", 3), ("gostop", 3), ("sakura", 4)]
)
def test_it_plays_other_player_counts_with_a_notice(game, players):
    with pytest.warns(HanafudaNotice, match=f"players, not {players}"):
        results = arena(["champion", "random"], game, players=players, rounds=1, matches=120, workers=1)
    assert results.pairs[0].win_rate_low > results.equal_share


@pytest.mark.parametrize("setup", [*KOIKOI_SETUPS, *DEFAULT_SETUPS[1:]], ids=setup_id)
def test_it_beats_random_under_each_preset_without_a_notice(setup):
    with warnings.catch_warnings():
        warnings.simplefilter("error", HanafudaNotice)
        assert arena(["champion", "random"], **setup, matches=64, workers=1).pairs[0].win_rate > 0.8


@pytest.mark.parametrize("name", ["champion,greedy=true", "master,simulations=200"])
@pytest.mark.parametrize("rules", ["classic", "bonus"])
def test_it_takes_a_win_and_gambles_when_a_stop_would_lose(name, rules):
    agent = load(name, seed=0)
    for lead, action in [(-4, STOP), (0, STOP), (-6, KOIKOI), (-12, KOIKOI)]:
        assert agent.act(offered_five_points(lead, 0, rules)) == action


@pytest.mark.parametrize(
    ("rules", "nearest"),
    [
        ({"double_from": 7}, "classic"),
        ({"preset": "bonus", "koikoi_bonus": 2}, "bonus"),
        ({"preset": "japan", "start_score": 20, "yaku": {"goko": {"points": 15}}}, "japan"),
    ],
)
def test_other_rules_get_the_nearest_network_and_one_notice(rules, nearest):
    agent, game = load("champion"), Game(rules=rules, seed=0)
    with pytest.warns(HanafudaNotice, match=f"nearest: {nearest}") as notices:
        policies = [agent.policy(game).tolist() for _ in range(2)]
    assert len(notices) == 1
    assert policies[0] == load("champion", preset=nearest).policy(game).tolist()


def test_one_agent_changes_networks_with_the_rules_and_survives_copying():
    agent, games = load("champion"), [Game(rules=rules, seed=4) for rules in PRESETS * 2]
    tables = []
    for game in games:
        for one in (agent, copy.deepcopy(agent), pickle.loads(pickle.dumps(agent))):
            assert one.policy(game).tolist() == load("champion").policy(game).tolist()
        tables.append(agent.network.table.sum().item())
    assert tables[:3] == tables[3:] and len(set(tables)) == 3


def test_changing_one_champions_weights_leaves_the_next_alone():
    before = load("champion").network.table.sum().item()
    load("champion").network.table.data.zero_()
    assert load("champion").network.table.sum().item() == before != 0


@pytest.mark.parametrize("rounds", [1, 12, 9999])
def test_a_lead_counts_for_less_the_more_rounds_are_left(rounds):
    master = load("master", seed=0, simulations=50)
    ahead, behind = (master.chances(offered_five_points(lead, rounds))[STOP] for lead in (15, -25))
    low, high = {1: (0.9, 1), 12: (0.65, 0.85), 9999: (0.5, 0.56)}[rounds]
    assert low < ahead < high and low - 0.04 < 1 - behind < high


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("champion,preset=clasic", "Did you mean 'classic'"),
        ("champoin", "Did you mean 'champion'"),
        ("champion,serch=true", "Did you mean 'search'"),
        ("champion,search=false,simulations=5", "search=false"),
        ("champion,search=3", "search must be true or false"),
        ("master,simulations=0", "simulations must be a whole number from 1 to 100,000"),
        ("master,greedy=true", "Unknown option of master"),
    ],
)
def test_a_bad_option_is_refused(name, message):
    with pytest.raises(HanafudaError, match=message):
        load(name)


def test_champion_and_master_play_without_torch_until_the_network_is_asked_for():
    code = """
import sys, hanafuda_agents as agents
agents.arena(["champion", "master,simulations=8"], rounds=1, matches=2, workers=1)
print("torch" in sys.modules, agents.load("champion").network.shape.kind, "torch" in sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["False", "afterstates", "True"]


@pytest.mark.filterwarnings("ignore:champion was trained with")
@pytest.mark.parametrize(("game", "players"), [("koikoi", 2), ("gardening", 3)], ids=["koikoi", "gardening"])
def test_the_champion_plays_alike_by_its_arrays_and_by_its_network_and_follows_a_change_of_that(
    game, players
):
    agent, match = load("champion"), Game(game, players=players, seed=1)
    by_arrays, equity = agent.policy(match), agent.equity_table(match.setup)
    assert (agent.network.equity.numpy() == equity).all()
    assert (agent.policy(match) == by_arrays).all()
    agent.network.temperature.fill_(10)
    assert agent.policy(match).max() < by_arrays.max()
