"""The objects whose pickles each release keeps, made with public names only.

To pin a release, run this file on its code: python -m tests.releases.pickled tests/releases/COMMIT
A pinned release's files are never rewritten.
"""

import pickle
import pkgutil
import sys
import zipfile
from functools import partial
from pathlib import Path

import gymnasium
import numpy as np
import torch

import hanafuda_agents
import hanafuda_env

PACKAGES = "hanafuda_env", "hanafuda_agents", "hanafuda_training", "hanafuda_app"
GAMES = "koikoi", "gostop", "sakura", "hachihachi", "blumenkoenig", "gardening"
DATA = Path("tests/data")  # relative, since an agent is named after its checkpoint's path


def game(name="koikoi"):
    match = hanafuda_env.Game(name, rounds=2, seed=5)
    for _ in range(9):
        match.step(match.legal_actions()[0])
    return match


def view(name):
    return game(name).view(game(name).player)


def aec():
    env = hanafuda_env.env("koikoi", rounds=2)
    env.reset(seed=5)
    env.step(env.game.legal_actions()[0])
    return env


def batch():
    envs = hanafuda_env.vector("koikoi", 3, rounds=2, version=1, seed=5, threads=2)
    envs.reset()
    envs.step(envs.sample_actions())
    return envs


def gym():
    env = gymnasium.make("hanafuda_agents:KoiKoi-v0", opponent="easy", rounds=2)
    env.step(int(env.reset(seed=5)[1]["action_mask"].argmax()))
    return env


def gym_vector():
    envs = gymnasium.make_vec("hanafuda_agents:KoiKoi-v0", 3, opponent="random", rounds=2)
    envs.step(envs.reset(seed=5)[1]["action_mask"].argmax(axis=1))
    return envs


def openspiel_state():
    import pyspiel

    import hanafuda_env.openspiel  # noqa: F401 (registers the games)

    state = pyspiel.load_game("hanafuda_koikoi", {"rounds": 2}).new_initial_state()
    while "round 1," not in state.information_state_string(0):
        state.apply_action(state.legal_actions()[0])
    return state


def agent(name):
    """After a move. A network's weights are replaced by a short cycle of numbers, which compresses well."""
    loaded = hanafuda_agents.load(name, seed=5)
    network = getattr(getattr(loaded, "guide", loaded), "network", torch.nn.Module())
    for weights in network.parameters():
        weights.data = (torch.arange(weights.numel()) % 37 - 18).reshape(weights.shape) / 512
    loaded.act(game())
    return loaded


def arena_results():
    results = hanafuda_agents.arena(["easy", "random"], rounds=1, matches=4, workers=1)
    for entrant in results.agents:
        vars(entrant)["ms_per_move"] = 1.0
    return results


def play_game(match):
    seen = [match.hands, match.stock, match.record()]
    while not match.is_over:
        match.step(match.legal_actions()[-1])
    return seen, match.scores, match.events(0)


def read_view(seen):
    return str(seen), seen.history, seen.observation(1).tolist(), seen.sample(0).hands


def play_aec(env):
    seen = []
    for _ in env.agent_iter():
        observation, reward, terminated, _, _ = env.last()
        seen.append((observation["observation"].tolist(), reward))
        env.step(None if terminated else int(observation["action_mask"].argmax()))
    return seen


def play_batch(envs):
    steps = [envs.step(envs.sample_actions()) for _ in range(80)]
    return [[array.tolist() for array in vars(step).values()] for step in steps]


def play_gym(env):
    seen, terminated = [], False
    while not terminated:
        observation, reward, terminated, _, _ = env.step(int(env.unwrapped.action_masks().argmax()))
        seen.append((observation.tolist(), reward))
    return seen


def play_gym_vector(envs):
    return [[one.tolist() for one in envs.step(envs.action_masks().argmax(axis=1))[:4]] for _ in range(50)]


def play_openspiel(state):
    while not state.is_terminal():
        state.apply_action(state.legal_actions()[-1])
    return state.returns(), state.information_state_string(0)


def play_agent(player):
    match = game()
    for _ in range(8):
        match.step(player.act(match))
    results = hanafuda_agents.arena([player, "random"], rounds=1, matches=2, workers=1, record="arena.jsonl")
    entrants = next(hanafuda_env.read_records("arena.jsonl")).info["arena"]["entrants"]
    Path("arena.jsonl").unlink()
    return match.record(), results.pairs, entrants


def itself(value):
    return value


AGENTS = {
    **{name: name for name in ("random", "easy")},
    "champion": "champion,generation=1",  # a pickled one stays of its own generation
    "hard": "hard,simulations=50",
    "nightmare": "nightmare,nodes=500",
    "master": "master,simulations=16,generation=1",
    "tables": str(DATA / "run-v1"),
    "mlp": str(DATA / "checkpoint-v1-mlp.safetensors"),
    "openspiel": "hanafuda_agents.openspiel:ISMCTS,simulations=4",
}

# By name: how to make the object, and how to use it. What the use returns can be compared.
OBJECTS = {
    **{f"game-{name}": (partial(game, name), play_game) for name in GAMES},
    **{f"view-{name}": (partial(view, name), read_view) for name in GAMES},
    **{f"rules-{name}": (partial(hanafuda_env.rules, name, rounds=3), itself) for name in GAMES},
    **{f"agent-{kind}": (partial(agent, name), play_agent) for kind, name in AGENTS.items()},
    "record": (lambda: game().record().with_info(note="kept"), lambda record: play_game(record.final())),
    "events": (lambda: game().events(0), itself),
    "layout": (lambda: hanafuda_env.layout(version=1), str),
    "picture": (lambda: hanafuda_env.picture(game()), lambda picture: picture.svg()),
    "step": (lambda: batch().reset(), lambda step: np.asarray(step.observation).tolist()),
    "aec": (aec, play_aec),
    "batch": (batch, play_batch),
    "gym": (gym, play_gym),
    "gym-vector": (gym_vector, play_gym_vector),
    "openspiel-state": (openspiel_state, play_openspiel),
    "arena-results": (arena_results, lambda results: (results.to_dict(), repr(results))),
    "agent-error": (
        lambda: hanafuda_agents.AgentError("It raised.", game().record()),
        lambda error: (type(error), str(error), error.record),
    ),
}


def module_names():
    for package in PACKAGES:
        for module in pkgutil.walk_packages(__import__(package).__path__, f"{package}."):
            if not module.name.endswith("__main__"):
                yield module.name


def pin(folder):
    with zipfile.ZipFile(folder / "pickles.zip", "x", zipfile.ZIP_LZMA) as archive:
        for name, (make, _) in OBJECTS.items():
            archive.writestr(name, pickle.dumps(make()))
    (folder / "modules.txt").write_text("".join(f"{name}\n" for name in module_names()))


if __name__ == "__main__":
    pin(Path(sys.argv[1]))
