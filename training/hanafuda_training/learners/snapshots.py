"""Snapshots: all that a learner needs to go on exactly as if its run had not been stopped."""

import copy
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from hanafuda_agents.networks.checkpoints import load_weights
from hanafuda_agents.networks.tensor_files import read_tensors, write_tensors
from hanafuda_env.envs.matches import Matches
from hanafuda_env.support.errors import HanafudaError
from hanafuda_training.learners.base import Learner, users_code
from hanafuda_training.learners.state_dicts import add_prefix, strip_prefix

SNAPSHOT_FORMAT = 1
_FILE_KIND = "training snapshot"


Snapshot = tuple[dict[str, Any], dict[str, torch.Tensor]]  # its header, and its tensors


def save_snapshot(learner: Learner, path: Path) -> None:
    write_tensors(path, _FILE_KIND, SNAPSHOT_FORMAT, *learner.on_all_ranks(_snapshot_of))


def load_snapshot(learner: Learner, path: Path) -> None:
    learner.on_all_ranks(_restore, read_tensors(path, _FILE_KIND, SNAPSHOT_FORMAT), path)


def copy_to_other_ranks(learner: Learner) -> None:
    if learner.ranks.size > 1:
        learner.on_all_ranks(_restore, copy.deepcopy(learner.on_all_ranks(_snapshot_of)), Path("rank 0"))


def _snapshot_of(learner: Learner) -> Snapshot:
    """It has the matches of all ranks, so it suits any number of them."""
    state: dict[str, Any] = {"steps": learner.steps}
    if learner.opponent:
        state["opponent"] = learner.opponent.weights_fingerprint()
        if generation := learner.opponent.generation_of_play():
            state["generation"] = generation
    if past := learner.past_selves:
        state["past_selves_added"] = past.added
        for place, member in enumerate(past.members):
            state |= add_prefix(f"past/{place}/", member.network.state_dict())
    if learner.hooks:
        with users_code(learner.config):
            state |= learner.hooks.state.state_dict()
    state |= learner.state_dict()
    if learner.cpu_seconds:
        state["cpu_seconds"] = learner.cpu_seconds
    state |= add_prefix("network/", learner.network.state_dict())
    if learner.matches:
        own = _seeds_and_moves(learner.matches)
        state |= {f"matches/{name}": learner.ranks.join(one, axis=0) for name, one in own.items()}
    if learner.equity_counts:
        state[learner.equity_counts_name] = learner.equity_counts.counts
    header = {name: value for name, value in state.items() if "/" not in name}
    tensors = {name: torch.as_tensor(one).cpu() for name, one in state.items() if "/" in name}
    return header, tensors


def _restore(learner: Learner, snapshot: Snapshot, path: Path) -> None:
    header, tensors = snapshot
    if learner.opponent and header.get("generation", 1) == 1:
        learner.opponent.go_back_to_first_generation()
    if learner.opponent and header.get("opponent") != learner.opponent.weights_fingerprint():
        whose = f"the opponent, {learner.config.opponent}," if learner.config.opponent else "an opponent"
        raise HanafudaError(f"Cannot resume: the weights of {whose} have changed.")
    try:
        if learner.matches:
            played = {
                name: one.numpy()[learner.ranks.own]
                for name, one in strip_prefix("matches/", tensors).items()
            }
            _replay(learner.matches, **played)
        if learner.equity_counts:
            learner.equity_counts.counts[:] = tensors[learner.equity_counts_name].numpy()
        if past := learner.past_selves:
            added = int(header["past_selves_added"])
            for _ in range(1, min(added, learner.config.pool_settings.size)):
                past.add(learner.network)
            past.added = added
            for place, member in enumerate(past.members):
                load_weights(member.network, strip_prefix(f"past/{place}/", tensors), path)
        if learner.hooks:
            with users_code(learner.config):
                learner.hooks.state.load_state_dict({**header, **tensors})
        learner.load_state_dict({**header, **tensors}, path)
        load_weights(learner.network, strip_prefix("network/", tensors), path)
        learner.steps, learner.cpu_seconds = int(header["steps"]), float(header.get("cpu_seconds", 0))
    except (KeyError, TypeError, ValueError, IndexError, RuntimeError) as error:
        raise HanafudaError(f"{path} does not fit this run's config: {error}") from None


def _seeds_and_moves(matches: Matches) -> dict[str, NDArray[Any]]:
    """Unlike the states' bytes, these mean the same in every release."""
    played = np.arange(matches.lengths.max()) < matches.lengths[:, None]
    return {
        "seeds": matches.states["seed"].astype(np.int64),
        "moves": matches.moves[:, : played.shape[1]] * played,
        "lengths": matches.lengths,
    }


def _replay(matches: Matches, seeds: NDArray[Any], moves: NDArray[Any], lengths: NDArray[Any]) -> None:
    if {len(seeds), len(moves), len(lengths)} != {len(matches.rows)}:
        raise HanafudaError("it holds another number of matches than num_envs")
    matches.restart(matches.rows, seeds.view(np.uint64).tolist())
    for index in range(int(lengths.max())):
        rows = np.flatnonzero(lengths > index)
        matches.step(rows, moves[rows, index].astype(np.int64))
