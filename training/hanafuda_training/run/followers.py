"""The ranks after the first, and starting them by torchrun or on Ray. They never touch the run's folder."""

import contextlib
import os
import signal
import socket
import time
import warnings
from collections.abc import Iterator
from typing import Any

import torch

from hanafuda_agents import user_code
from hanafuda_agents.jobs.cluster import Cluster, own_address
from hanafuda_env.support.errors import HanafudaError, HanafudaNotice
from hanafuda_training.config.schema import Config
from hanafuda_training.learners.base import BETWEEN_UPDATES, make_learner
from hanafuda_training.openmp import torch_threads
from hanafuda_training.ranks import PATIENCE, RankLost, Ranks
from hanafuda_training.rollouts.memory import lack_of_memory_explained

distributed: Any = torch.distributed  # it declares no exports

JOINING_SECONDS = 120  # on a busy cluster, a run then starts with the ranks that it has
MIN_ROWS = 32  # of a minibatch for each rank on a cluster; with fewer, more ranks only slow it down


def follow(ranks: Ranks, most_threads: int | None = None) -> None:
    """Take the config from rank 0, and make each call that it makes, until it is gone."""
    with contextlib.closing(ranks), contextlib.suppress(RankLost):
        config = ranks.exchange(None, BETWEEN_UPDATES)[0]
        try:
            with (
                warnings.catch_warnings(action="ignore", category=HanafudaNotice),
                lack_of_memory_explained(),
                torch_threads(min(config.threads, most_threads or config.threads)),
                contextlib.closing(make_learner(config, True, ranks)) as learner,
            ):
                while True:
                    function, arguments = ranks.exchange(None, BETWEEN_UPDATES)[0]
                    function(learner, *arguments)
        except RankLost:
            raise
        except HanafudaError as error:
            ranks.report(error)


def torchrun_ranks() -> Ranks:
    """Each takes its own GPU, if there are any. A signal is for rank 0, which saves and ends the others."""
    store, rank, size = next(distributed.rendezvous("env://"))
    attempt = distributed.PrefixStore(f"attempt {os.environ['TORCHELASTIC_RESTART_COUNT']}", store)
    if gpus := torch.cuda.device_count():
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]) % gpus)
    ranks = Ranks(attempt, rank, size)
    if rank:
        for number in signal.SIGINT, signal.SIGTERM:
            signal.signal(number, signal.SIG_IGN)
    return ranks


def _follow_on_ray(users_code: dict[str, Any], job: tuple[str, int, int]) -> None:
    host, port, threads = job
    store = distributed.TCPStore(host, port, timeout=PATIENCE)
    rank = store.add("joined", 1)
    if rank < (size := int(store.get("size"))):
        with user_code.standing_in(users_code):
            follow(Ranks(store, rank, size, own_address()), threads)


@contextlib.contextmanager
def ray_ranks(cluster: Cluster, config: Config, most: int) -> Iterator[Ranks]:
    """This process is rank 0, with a follower for every further `threads` CPUs of the cluster."""
    named = [name for name in (config.network.kind, config.hooks) if user_code.IMPORT_PATH.fullmatch(name)]
    users_code, host = {name: user_code.import_named(name) for name in named}, own_address()
    listener = socket.create_server((host, 0), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    port, threads = listener.getsockname()[1], min(config.threads, cluster.largest)
    store = distributed.TCPStore(
        host, port, is_master=True, wait_for_workers=False, master_listen_fd=listener.detach()
    )
    with cluster.beside_this_process(
        _follow_on_ray, users_code, (host, port, threads), threads, most - 1
    ) as running:
        deadline = time.monotonic() + JOINING_SECONDS
        while store.add("joined", 0) < running() and time.monotonic() < deadline:
            time.sleep(0.1)
        store.set("size", str(size := 1 + store.add("joined", 0)))
        with contextlib.closing(Ranks(store, 0, size, host)) as ranks:
            yield ranks
