"""A self-play learner from public names alone: an actor-critic that plays single rounds.

python examples/self_play.py [UPDATES] [CHECKPOINT]
"""

import sys

import torch
from torch.distributions import Categorical

import hanafuda_agents
import hanafuda_env

UPDATES = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
CHECKPOINT = sys.argv[2] if len(sys.argv) > 2 else "self_play.safetensors"
ENVS, STEPS, LAMBDA, ENTROPY = 64, 32, 0.7, 0.03

torch.manual_seed(0)
network = hanafuda_agents.network("koikoi")  # any module from (observation, mask) to (logits, value) will do
optimiser = torch.optim.Adam(network.parameters(), lr=3e-3)
schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.05, UPDATES)
batch = hanafuda_env.vector("koikoi", num_envs=ENVS, rounds=1, seed=0)
step = batch.reset()

for update in range(1, UPDATES + 1):
    # Play. The one network moves for both seats, since an observation is from the mover's side.
    before, actions, after = [], [], []
    for _ in range(STEPS):
        with torch.no_grad():
            logits, _ = network(torch.as_tensor(step.observation), torch.as_tensor(step.action_mask))
        before.append(step)
        actions.append(Categorical(logits=logits).sample())
        step = batch.step(actions[-1])
        after.append(step)

    seen = [*before, step]
    logits, values = network(
        torch.stack([torch.as_tensor(one.observation) for one in seen]),
        torch.stack([torch.as_tensor(one.action_mask) for one in seen]),
    )

    # Work backwards in seat 0's points. Seat 1's are their negative, because rewards sum to zero.
    sides = torch.stack([torch.as_tensor(1 - 2 * one.player) for one in seen])
    estimates = sides * values.detach()
    returns = estimates.clone()
    for now in reversed(range(STEPS)):
        future = LAMBDA * returns[now + 1] + (1 - LAMBDA) * estimates[now + 1]
        paid = torch.as_tensor(after[now].rewards[:, 0]) / 10
        returns[now] = paid + torch.as_tensor(~after[now].done) * future
    advantages = (sides * returns - values)[:-1]

    policy = Categorical(logits=logits[:-1])
    gain = policy.log_prob(torch.stack(actions)) * (advantages / advantages.std()).detach()
    loss = -gain.mean() + advantages.square().mean() - ENTROPY * policy.entropy().mean()
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()
    schedule.step()
    if update % 100 == 0:
        print(f"update {update}: entropy {policy.entropy().mean():.2f}")

hanafuda_agents.save(network, CHECKPOINT, game="koikoi", rules="classic")
print(hanafuda_agents.arena([CHECKPOINT, "random", "easy"], matches=400, workers=1))
