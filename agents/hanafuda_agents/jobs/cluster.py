"""Doing jobs on a Ray cluster. A job carries all that it needs, so a lost one is simply done again."""

import contextlib
import logging
import os
import re
import secrets
import socket
import sys
import sysconfig
import time
import types
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator, Set
from pathlib import Path
from typing import Any

import cloudpickle

from hanafuda_env.support.errors import HanafudaError, HanafudaNotice, brief, from_extra
from hanafuda_env.version import __version__

ANSWER_SECONDS = 3
RETRIES = 8  # of a job whose worker was lost
NODE_WAIT_SECONDS = 300  # without a node that could take a job; an autoscaler needs a few minutes

_ADDRESS = re.compile(r"(?P<host>[\w.-]{1,253}|\[[0-9a-fA-F:.]+\]):(?P<port>[0-9]{1,5})")
_HTTP2_PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + bytes([0, 0, 0, 4, 0, 0, 0, 0, 0])
_SETTINGS_FRAME = 4

_unpacked: dict[str, Any] = {}  # in a worker: what the jobs of its latest call share


def _check_reachable(address: str) -> None:
    """Ray retries a wrong address for minutes. Its head speaks HTTP/2, and so answers a greeting at once."""
    parts = _ADDRESS.fullmatch(address)
    if not parts or not 0 < int(parts["port"]) < 2**16:
        raise HanafudaError(f"A cluster's address is HOST:PORT or auto, not {brief(address)}.")
    try:
        with socket.create_connection(
            (parts["host"].strip("[]"), int(parts["port"])), ANSWER_SECONDS
        ) as connection:
            if os.environ.get("RAY_USE_TLS", "").lower() in ("1", "true"):
                return
            connection.sendall(_HTTP2_PREFACE)
            with connection.makefile("rb") as answer:
                if answer.read(4)[3:] == bytes([_SETTINGS_FRAME]):
                    return
        reason = "what answers there is not its head"
    except (OSError, UnicodeError) as error:
        reason = getattr(error, "strerror", None) or str(error)
    raise HanafudaError(f"Cannot reach a Ray cluster at {address}: {reason}.")


def _first_line(error: BaseException) -> str:
    lines = str(error).strip().splitlines() or [""]
    return f"{type(error).__name__}: {lines[0][:300]}"


def _users_modules() -> Iterator[Any]:
    """Those below the working directory that are not installed."""
    here, library = os.path.join(Path.cwd(), ""), sysconfig.get_path("stdlib")  # noqa: PTH118 (for the slash)
    for name, module in list(sys.modules.items()):
        file = str(vars(module).get("__file__")) if type(module) is types.ModuleType else ""
        if file.startswith(here) and file.endswith(".py") and name == module.__name__:
            installed = file.startswith(library) or "site-packages" in file or "dist-packages" in file
            if not installed and not name.startswith("hanafuda_"):
                yield module


def _pack(value: object) -> bytes:
    """The user's own modules go along as code, since the other machines may not have them."""
    with contextlib.ExitStack() as undo:
        registered = cloudpickle.list_registry_pickle_by_value()
        for module in _users_modules():
            if module.__name__ not in registered:
                cloudpickle.register_pickle_by_value(module)
                undo.callback(cloudpickle.unregister_pickle_by_value, module)
        try:
            return bytes(cloudpickle.dumps(value))
        except Exception as error:
            raise HanafudaError(f"The work cannot be sent to the cluster. {_first_line(error)}") from error


def _work(version: str, call: str, shared: bytes, job: bytes) -> bytes:
    try:
        if version != __version__:
            raise HanafudaError(f"A worker has hanafuda {__version__}, and this machine {version}.")
        if call not in _unpacked:
            _unpacked.clear()
            _unpacked[call] = cloudpickle.loads(shared)
        function, common = _unpacked[call]
        result = function(common, cloudpickle.loads(job))
    except HanafudaError as error:
        result = error
    return bytes(cloudpickle.dumps(result))


class Cluster:
    def __init__(self, ray: Any) -> None:
        self._ray, self._task = ray, ray.remote(_work)
        self._wait_for_a_node(1)
        self.cpus, self.largest = int(sum(self._sizes())), int(max(self._sizes()))

    @property
    def has_gpus(self) -> bool:
        return bool(self._sizes(gpus=1))

    def _sizes(self, gpus: int = 0) -> list[float]:
        """The CPUs of each node that has at least so many GPUs."""
        nodes = (node["Resources"] for node in self._ray.nodes() if node["Alive"])
        return [node.get("CPU", 0) for node in nodes if node.get("GPU", 0) >= gpus]

    def _wait_for_a_node(self, cpus: int, gpus: int = 0) -> None:
        if max(self._sizes(gpus), default=0) >= cpus:
            return
        lack = f"The cluster has no node with {cpus} CPU{'s' * (cpus > 1)}{' and a GPU' * gpus}"
        warnings.warn(f"{lack}. Waiting for one.", HanafudaNotice, stacklevel=2)
        # For an autoscaler to see.
        request = self._task.options(num_cpus=cpus, num_gpus=gpus).remote("", "", b"", b"")
        deadline = time.monotonic() + NODE_WAIT_SECONDS
        while max(self._sizes(gpus), default=0) < cpus:
            if time.monotonic() > deadline:
                self._ray.cancel(request)
                raise HanafudaError(f"{lack}, and none came in {NODE_WAIT_SECONDS} s.")
            time.sleep(1)

    def _result(self, reference: Any) -> Any:
        try:
            return cloudpickle.loads(self._ray.get(reference))
        except self._ray.exceptions.RayError as error:
            return HanafudaError(
                f"A job failed on the cluster. {_first_line(getattr(error, 'cause', error))}"
            )

    def each(
        self,
        function: Callable[[Any, Any], Any],
        shared: Any,
        jobs: Iterable[Any],
        at_once: int,
        cpus: int = 1,
        with_gpu: Set[int] = frozenset(),
    ) -> Generator[tuple[int, Any], None, None]:
        """Each job's number and `function(shared, job)`, as they end. A HanafudaError is a result too.

        A GPU is reserved for each job whose number is in `with_gpu`.
        """
        ray, waiting = self._ray, enumerate(jobs)
        needs = {False: (cpus, 0)}  # CPUs and GPUs, by whether a job is in `with_gpu`
        if with_gpu:
            self._wait_for_a_node(1, gpus=1)
            needs[True] = min(cpus, int(max(self._sizes(gpus=1)))), 1
        tasks = {
            kind: self._task.options(
                num_cpus=num_cpus, num_gpus=num_gpus, max_retries=RETRIES, scheduling_strategy="SPREAD"
            )
            for kind, (num_cpus, num_gpus) in needs.items()
        }
        common = __version__, secrets.token_hex(8), ray.put(_pack((function, shared)))
        running: dict[Any, int] = {}
        try:
            while True:
                while len(running) < at_once and (job := next(waiting, None)):
                    running[tasks[job[0] in with_gpu].remote(*common, cloudpickle.dumps(job[1]))] = job[0]
                if not running:
                    return
                if ended := ray.wait(list(running), timeout=ANSWER_SECONDS)[0]:
                    yield running.pop(ended[0]), self._result(ended[0])
                else:
                    for kind in {number in with_gpu for number in running.values()}:
                        self._wait_for_a_node(*needs[kind])
        finally:
            for reference in running:
                ray.cancel(reference, force=True)

    @contextlib.contextmanager
    def beside_this_process(
        self, function: Callable[[Any, Any], Any], shared: Any, job: Any, cpus: int, most: int
    ) -> Iterator[Callable[[], int]]:
        """Start a job on every `cpus` CPUs of the cluster, but for one such share of this process's node.

        Gives a function that counts those that have not ended, and raises the error of one that failed.
        """
        ray, here = self._ray, self._ray.get_runtime_context().get_node_id()
        places = [
            node["NodeID"]
            for node in sorted(ray.nodes(), key=lambda node: node["NodeID"] != here)
            if node["Alive"]
            for _ in range(int(node["Resources"].get("CPU", 0)) // cpus - (node["NodeID"] == here))
        ]
        arguments = (
            __version__,
            secrets.token_hex(8),
            ray.put(_pack((function, shared))),
            cloudpickle.dumps(job),
        )
        on_node = ray.util.scheduling_strategies.NodeAffinitySchedulingStrategy
        started = [
            self._task.options(
                num_cpus=cpus, max_retries=0, scheduling_strategy=on_node(node, soft=False)
            ).remote(*arguments)
            for node in places[:most]
        ]

        def running() -> int:
            ended, left = ray.wait(started, num_returns=len(started), timeout=0) if started else ([], [])
            for reference in ended:
                with contextlib.suppress(ray.exceptions.RayError):  # its worker or node is lost
                    if isinstance(result := cloudpickle.loads(ray.get(reference)), HanafudaError):
                        raise result
            return len(left)

        try:
            yield running
        finally:
            if started:  # one that ends by itself leaves its process for the next job
                for reference in ray.wait(started, num_returns=len(started), timeout=ANSWER_SECONDS)[1]:
                    ray.cancel(reference, force=True)

    def in_order(
        self, function: Callable[[Any, Any], Any], shared: Any, jobs: Iterable[Any], at_once: int
    ) -> Generator[Any, None, None]:
        """The results in the jobs' order. The first that is an error is raised."""
        early, due = {}, 0
        with contextlib.closing(self.each(function, shared, jobs, at_once)) as results:
            for number, result in results:
                early[number] = result
                while due in early:
                    if isinstance(early[due], HanafudaError):
                        raise early[due]
                    yield early.pop(due)
                    due += 1


@contextlib.contextmanager
def connected(address: str | None) -> Iterator[Cluster | None]:
    """`auto` is the cluster that this process has joined, or else the one last started on this machine."""
    if address is None:
        yield None
        return
    if not isinstance(address, str):
        raise HanafudaError(f"A cluster's address is HOST:PORT or auto, not {brief(address)}.")
    ray, address = from_extra("ray", "ray"), address.strip().lower()
    if ray.is_initialized():
        if address not in ("auto", joined := ray.get_runtime_context().gcs_address):
            raise HanafudaError(f"This process has joined the cluster at {joined}. Name that, or auto.")
        yield Cluster(ray)
        return
    if address == "auto":
        address = _last_started()
    _check_reachable(address)
    try:
        try:
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
        except Exception as error:
            raise HanafudaError(f"Cannot join the Ray cluster at {address}. {_first_line(error)}") from error
        yield Cluster(ray)
    finally:
        ray.shutdown()


def own_address() -> str:
    """This machine's, as the other nodes of the cluster that it has joined reach it."""
    return str(from_extra("ray", "ray").util.get_node_ip_address())


def _last_started() -> str:
    try:
        return str(from_extra("ray._private.services", "ray").get_ray_address_from_environment("auto", None))
    except ConnectionError:
        raise HanafudaError("No Ray cluster runs on this machine. Start one, or name its address.") from None
