"""The processes that train one run together, as in DD-PPO (Wijmans and others, arXiv 1911.00357).

Rank r of n plays the environments r, r + n, r + 2n and so on. Each takes its own rows of every minibatch, and
their gradients are summed. So any number of ranks learns what one would, but for rounding.
"""

import itertools
import pickle
from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from hanafuda_env.support.errors import HanafudaError

PATIENCE = timedelta(minutes=30)  # for another rank within an update
_FAULT = "hanafuda/fault"  # the store's key for why a rank gave up


class RankLost(HanafudaError):
    """The run can go on from its last snapshot."""

    def __init__(self, message: str, folder: Path | None = None) -> None:
        super().__init__(message)
        self.folder = folder  # the run's, once it has begun


class Ranks:
    """This process's place among them. Made without arguments, it is the only one."""

    def __init__(self, store: Any = None, rank: int = 0, size: int = 1, address: str | None = None) -> None:
        """`address` is this machine's, as the others reach it. By default Gloo finds it."""
        self.rank, self.size, self._store = rank, size, store
        self._group: Any = None
        if size > 1:
            gloo: Any = torch.distributed.ProcessGroupGloo
            try:
                if address:  # torch has no public way to name it
                    options = gloo._Options()  # noqa: SLF001
                    options._devices = [gloo.create_device(hostname=address)]  # noqa: SLF001
                    self._group = gloo(store, rank, size, options)
                else:
                    self._group = gloo(store, rank, size, PATIENCE)
            except RuntimeError as error:
                raise HanafudaError(f"The ranks cannot reach each other: {error}") from None

    def sum(self, tensor: Tensor, patience: timedelta = PATIENCE) -> Tensor:
        """Of every rank's tensor, which must be on the CPU. It is overwritten."""
        options = torch.distributed.AllreduceOptions()
        options.timeout = patience
        try:
            self._group.allreduce([tensor], options).wait()
        except RuntimeError:
            if not self.rank and self._store.check([_FAULT]):
                raise pickle.loads(self._store.get(_FAULT)) from None
            raise RankLost("A rank was lost.") from None
        return tensor

    def exchange(self, own: object, patience: timedelta = PATIENCE) -> list[Any]:
        """What each rank gives, in their order."""
        if self.size == 1:
            return [own]
        packed, sizes = bytearray(pickle.dumps(own)), torch.zeros(self.size + 1, dtype=torch.int64)
        sizes[self.rank + 1] = len(packed)
        ends = self.sum(sizes, patience).cumsum(dim=0).tolist()
        joined = torch.zeros(ends[-1], dtype=torch.uint8)
        joined[ends[self.rank] : ends[self.rank + 1]] = torch.frombuffer(packed, dtype=torch.uint8)
        everything = self.sum(joined).numpy()
        return [pickle.loads(everything[start:end].tobytes()) for start, end in itertools.pairwise(ends)]

    @property
    def own(self) -> slice:
        """Of all environments."""
        return slice(self.rank, None, self.size)

    def join(self, own: NDArray[Any], axis: int) -> NDArray[Any]:
        """An array of all environments, from each rank's of its own along `axis`."""
        parts = self.exchange(own)
        shape = list(np.max([part.shape for part in parts], axis=0))  # a shorter one is filled with zeros
        shape[axis] = sum(part.shape[axis] for part in parts)
        whole = np.zeros(shape, own.dtype)
        for rank, part in enumerate(parts):
            place = [slice(length) for length in part.shape]
            place[axis] = slice(rank, None, self.size)
            whole[tuple(place)] = part
        return whole

    def own_rows(self, rows: NDArray[np.int64], envs: int) -> NDArray[np.int64]:
        """From places in a flattened [T, envs], to those that are this rank's, in its own rollout."""
        steps, columns = np.divmod(rows, envs)
        own = columns % self.size == self.rank
        return np.asarray(steps[own] * len(range(envs)[self.own]) + columns[own] // self.size)

    def sum_gradients(self, parameters: Sequence[nn.Parameter], weight: float) -> None:
        if self.size == 1:
            return
        trained = [one for one in parameters if one.requires_grad]
        flat = torch.cat(
            [(torch.zeros_like(one) if one.grad is None else one.grad).flatten() for one in trained]
        )
        total = self.sum(flat.mul_(weight).cpu()).to(flat.device)
        for one, gradient in zip(trained, total.split([one.numel() for one in trained]), strict=True):
            one.grad = gradient.view_as(one).to(one.dtype)

    def report(self, fault: HanafudaError) -> None:
        """Leave an error for rank 0 to raise, once it finds this rank gone."""
        self._store.set(_FAULT, pickle.dumps(fault))

    def close(self) -> None:
        """The other ranks then find this one lost."""
        self._group = None
