"""The arena, training and sweeps on a Ray cluster of two nodes on loopback."""

import importlib
import os
import socket
import sys
import threading
from pathlib import Path

import pytest
import torch

import hanafuda_agents
import hanafuda_training
from benchmarks.loopback import two_nodes
from hanafuda_agents import AgentError
from hanafuda_agents.jobs import cluster
from hanafuda_env import HanafudaError
from hanafuda_env.support.errors import HanafudaNotice
from tests.training.support import TD, TINY, UPDATE, curves, train, weights

# The workers cannot import this module: it lies in a folder of the test's own.
FRAGILE = """
import os, signal
class Fragile(Agent):
    def __init__(self, mark="", node=0):
        self.mark, self.node = mark, node
    def choose(self, view):
        if self.mark and not os.path.exists(self.mark) and self.node in (0, os.getppid()):
            open(self.mark, "w").close()
            os.kill(self.node or os.getpid(), signal.SIGKILL)
            os._exit(1)
        return self.rng.choice(view.legal_actions())
class Raises(Agent):
    def choose(self, view):
        raise RuntimeError("no idea")
class Hooks:
    def __init__(self, network, mark, leader):
        self.mark, self.leader = mark, leader
    def after_update(self, rollout, progress):
        if progress > 0.6 and os.getpid() != self.leader and not os.path.exists(self.mark):
            open(self.mark, "w").close()
            os._exit(1)
        return {"envs": rollout.action.shape[1]}
"""
ARENA = {"rounds": 1, "matches": 192, "seed": 3}


@pytest.fixture(scope="module")
def nodes():
    with two_nodes() as started:
        yield started


@pytest.fixture(scope="module")
def joined(nodes):
    """One connection for many tests keeps the workers' processes, which take seconds to start."""
    with cluster.connected(nodes.address):
        yield "auto"


@pytest.fixture
def fragile(write_module, tmp_path):
    write_module("fragile", FRAGILE)
    return f"fragile:Fragile,mark={tmp_path / 'killed'}"


def outcomes(results):
    return [(pair.matches, pair.win_rate, pair.win_rate_low, pair.margin) for pair in results.pairs]


@pytest.mark.parametrize("address", ["", "nowhere", "127.0.0.1:99999", "ray://127.0.0.1:1", 6379])
def test_a_malformed_address_is_refused(address):
    with pytest.raises(HanafudaError, match="HOST:PORT or auto"):
        hanafuda_agents.arena(["easy", "random"], cluster=address)


def test_an_unreachable_cluster_is_refused_before_anything_is_written(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        for call in (
            lambda: hanafuda_agents.arena(["easy", "random"], record=tmp_path / "a.jsonl", cluster=address),
            lambda: hanafuda_training.train(TINY, tmp_path / "run", cluster=address),
            lambda: hanafuda_training.sweep(TINY, tmp_path / "sweep", cluster=address),
        ):
            with pytest.raises(HanafudaError, match=f"Cannot reach a Ray cluster at {address}: .*refused"):
                call()
    assert list(tmp_path.iterdir()) == []


def test_another_kind_of_server_is_not_waited_for():
    def answer():
        with server.accept()[0] as line:
            line.recv(100)
            line.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=answer, daemon=True).start()
        with pytest.raises(HanafudaError, match="not its head"):
            hanafuda_agents.arena(["easy", "random"], cluster=f"127.0.0.1:{server.getsockname()[1]}")


def test_without_ray_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(HanafudaError, match="from the ray extra"):
        hanafuda_agents.arena(["easy", "random"], cluster="auto")


def test_the_arena_and_its_record_are_the_same_as_on_one_machine(joined, tmp_path):
    agents = ["champion", "hard,simulations=20", "random"]
    here = hanafuda_agents.arena(agents, **ARENA, workers=1, record=tmp_path / "here")
    there = hanafuda_agents.arena(agents, **ARENA, cluster=joined, record=tmp_path / "there")
    assert there.pairs == here.pairs
    assert (tmp_path / "there").read_bytes() == (tmp_path / "here").read_bytes()


def test_an_imported_agent_travels_and_its_fault_comes_back_with_the_record(joined, fragile, monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    with pytest.raises(AgentError, match="no idea") as raised:
        hanafuda_agents.arena([importlib.import_module("fragile").Raises(), "easy"], **ARENA, cluster=joined)
    assert not raised.value.record.final().is_over


def test_a_worker_with_another_version_is_refused(joined, monkeypatch):
    monkeypatch.setattr(cluster, "__version__", "0.0.0")
    with pytest.raises(HanafudaError, match=r"A worker has hanafuda .*, and this machine 0\.0\.0"):
        hanafuda_agents.arena(["easy", "random"], **ARENA, cluster=joined)


def test_td_learns_the_same_weights_as_on_one_machine(joined, tmp_path):
    there = hanafuda_training.train(TD, tmp_path / "there", cluster=joined, progress=False)
    assert there.checkpoint.read_bytes() == train(tmp_path / "here", config=TD).checkpoint.read_bytes()


@pytest.mark.parametrize(
    "overrides",
    [{"ppo.critic": "state"}, {"opponent": "easy", "ppo.critic": "state"}, {"opponents": ["self", "easy"]}],
    ids=["ranks", "easy", "league"],
)
def test_ppo_differs_from_one_machine_only_in_rounding(joined, tmp_path, overrides):
    overrides = overrides | {"steps": 2 * UPDATE, "precision": "float32"}
    there = hanafuda_training.train(TINY, tmp_path / "there", overrides, cluster=joined, progress=False)
    here = weights(train(tmp_path / "here", overrides).folder)
    for name, values in weights(there.folder).items():
        assert torch.allclose(torch.tensor(values), torch.tensor(here[name]), atol=1e-4), name


def test_a_sweep_brings_its_runs_home(joined, tmp_path):
    found = hanafuda_training.sweep(TINY, tmp_path / "sweep", seeds=2, cluster=joined, progress=False)
    assert (found.failures, found.means[0].seeds) == ([], 2)
    assert weights(tmp_path / "sweep/all/seed-1") == weights(train(tmp_path / "here", {"seed": 1}).folder)


def test_training_goes_on_as_if_no_worker_had_been_killed(joined, fragile, tmp_path):
    for name in ("broken", "unbroken"):  # only the first finds no mark
        overrides = {"opponent": fragile, "steps": 3 * UPDATE}
        hanafuda_training.train(TD, tmp_path / name, overrides, cluster=joined, progress=False)
        assert Path("killed").exists()
    assert weights(tmp_path / "broken") == weights(tmp_path / "unbroken")


def test_ranks_get_the_users_code_and_go_on_after_one_is_killed(joined, fragile, tmp_path):
    options = {"mark": str(tmp_path / "killed"), "leader": os.getpid()}
    overrides = {"steps": 3 * UPDATE, "hooks": "fragile:Hooks", "hook_options": options}
    with pytest.warns(HanafudaNotice, match="A rank was lost"):
        run = hanafuda_training.train(TINY, tmp_path / "run", overrides, cluster=joined, progress=False)
    assert curves(run.folder)["hooks/envs"] == [(UPDATE * number, 8) for number in (1, 2, 3)]


def test_the_arena_is_the_same_when_a_whole_node_is_killed(joined, nodes, fragile):
    (victim,) = nodes.worker_nodes
    raylet = victim.all_processes["raylet"][0].process
    there = hanafuda_agents.arena([f"{fragile},node={raylet.pid}", "easy"], **ARENA, cluster=joined)
    assert raylet.wait(10) == -9
    assert outcomes(there) == outcomes(hanafuda_agents.arena(["fragile:Fragile", "easy"], **ARENA, workers=1))
