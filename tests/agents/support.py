"""Agents and tools that the tests of several files share."""

import os
import random
from pathlib import Path

import numpy as np

import hanafuda_agents

ROOT = Path(__file__).parents[2]
BOTS = ["random", "easy", "hard,simulations=30", "nightmare,nodes=2000"]
LUCKY_HAND = [0, 1, 2, 3, 4, 8, 12, 16]


class Lowest(hanafuda_agents.Agent):
    def choose(self, view):
        return view.legal_actions()[0]


class Sampler(hanafuda_agents.Agent):
    """Its choice turns on all that it is given, so any leak shows in it."""

    def choose(self, view):
        world = view.sample(int(self.rng.integers(2**32)))
        given = repr((view.observation().tolist(), view.history, world.hands, world.stock))
        return random.Random(given).choice(view.legal_actions())


def small_network(seed=0, kind="tables", game="koikoi", players=None):
    """With weights large enough that its policy is far from uniform."""
    import torch

    network = hanafuda_agents.network(game, players=players, kind=kind, width=16, layers=1)
    generator = torch.Generator().manual_seed(seed)
    with torch.no_grad():
        for weights in network.parameters():
            weights.normal_(0, 0.2, generator=generator)
    return network


def make(name, seed, setup=None):
    if name == "network":
        name = small_network(game=setup["game"], players=setup["players"]) if setup else small_network()
    return hanafuda_agents.load(Sampler if name == "user" else name, seed=seed)


def environment():
    """For a subprocess that imports this checkout from any folder."""
    folders = [str(ROOT / name) for name in ("", "agents", "training", "app")]
    return os.environ | {"PYTHONPATH": os.pathsep.join(folders)}


class Judge(Sampler):
    """Its chances turn on its generator and on all that it is given, so any leak shows in them."""

    name = "judge"

    def chances(self, view):
        world = view.sample(int(self.rng.integers(2**32)))
        rng = random.Random(repr((view.observation().tolist(), view.history, world.hands, world.stock)))
        actions = range(view.setup.spec.num_actions)
        return np.array([rng.random() if action in view.legal_actions() else np.nan for action in actions])


class ByNumber(Lowest):
    """The chance after action n is (90 - n)%."""

    name = "judge"

    def chances(self, view):
        actions = range(view.setup.spec.num_actions)
        return np.array(
            [0.9 - action / 100 if action in view.legal_actions() else np.nan for action in actions]
        )


def forecaster(seed=0, width=64, layers=2):
    """An afterstates network whose forecasts differ from one action to the next."""
    import torch

    network = hanafuda_agents.network(kind="afterstates", width=width, layers=layers)
    generator = torch.Generator().manual_seed(seed)
    with torch.no_grad():
        for weights in network.parameters():
            weights.normal_(0, 0.15, generator=generator)
    return network
