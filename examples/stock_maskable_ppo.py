"""sb3-contrib's MaskablePPO, with its stock policy and settings, learns Koi-Koi through ActionSlots.

python examples/stock_maskable_ppo.py [STEPS] [MATCHES]; it writes stock_maskable_ppo.zip
"""

import argparse
import sys

try:
    from sb3_contrib import MaskablePPO
except ModuleNotFoundError as error:
    sys.exit(f'This needs {error.name}, from the sb3 extra: pip install ".[sb3]"')

import gymnasium
import torch

import hanafuda_agents
import hanafuda_env


class Maskable(hanafuda_agents.Agent):
    def __init__(self, path: str) -> None:
        self.policy_net = MaskablePPO.load(path, device="cpu").policy  # this unpickles: trust the file

    def choose(self, view: hanafuda_env.View) -> int:
        observation, mask = hanafuda_agents.ActionSlots.observe(view)
        return view.legal_actions()[int(self.policy_net.predict(observation, action_masks=mask)[0])]


def train(steps: int, path: str) -> None:
    torch.set_num_threads(1)  # the network is too small to gain from more
    env = gymnasium.make("hanafuda_agents:KoiKoi-v0", opponent="random", rounds=1, reward="win")
    MaskablePPO("MlpPolicy", hanafuda_agents.ActionSlots(env), seed=0, device="cpu").learn(steps).save(path)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("steps", nargs="?", type=int, default=200_000, help="decisions to learn from")
    parser.add_argument("matches", nargs="?", type=int, default=500, help="against each bot, afterwards")
    given = parser.parse_args()
    if min(given.steps, given.matches) < 1:
        parser.error(f"steps and matches must be 1 or more, not {given.steps} and {given.matches}")
    train(given.steps, "stock_maskable_ppo.zip")
    agents = [Maskable("stock_maskable_ppo.zip"), "random", "easy"]
    print(hanafuda_agents.arena(agents, matches=given.matches, seed=20261229, workers=1))
