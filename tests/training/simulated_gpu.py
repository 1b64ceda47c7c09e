"""A device of torch's that is not the CPU, and computes on it. Importing this changes torch for the process.

As on a GPU, its tensors cannot be mixed with the CPU's or turned into arrays. Unlike fake tensors they hold
numbers, so whole runs can be compared with the CPU's.
"""

import torch
from torch.utils import backend_registration
from torch.utils._pytree import tree_leaves, tree_map_only

NAME = "simulated"
aten = torch.ops.aten
_TRANSFERS = aten._to_copy.default, aten.copy_.default
_INDEXING = aten.index.Tensor, aten.index_put_.default, aten.index_put.default, aten._index_put_impl_.default


class _Backend(backend_registration._DummyBackendModule):
    def get_amp_supported_dtype(self):
        return [torch.bfloat16]


backend_registration._setup_privateuseone_for_python_backend(NAME, _Backend())
DEVICE = torch.device(NAME, 0)


class OnDevice(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    def __new__(cls, numbers):
        like = {
            "strides": numbers.stride(),
            "storage_offset": numbers.storage_offset(),
            "dtype": numbers.dtype,
        }
        tensor = cls._make_wrapper_subclass(cls, numbers.shape, device=DEVICE, **like)
        tensor.numbers = numbers
        return tensor

    def __tensor_flatten__(self):
        return ["numbers"], None

    @staticmethod
    def __tensor_unflatten__(inner, *_):
        return OnDevice(inner["numbers"])

    @classmethod
    def __torch_dispatch__(cls, operation, types, args=(), kwargs=None):
        return _run(operation, *args, **(kwargs or {}))


def _run(operation, *args, **kwargs):
    given = [one for one in tree_leaves((args, kwargs)) if isinstance(one, torch.Tensor)]
    checked = [args[0], *args[2:3]] if operation in _INDEXING else given  # indices may be on the CPU
    if operation not in _TRANSFERS and any(one.is_cpu and one.dim() for one in checked):
        raise RuntimeError(f"{operation} got tensors of two devices.")
    stays = kwargs.get("device") is None or kwargs["device"].type == NAME
    kwargs |= {"device": torch.device("cpu")} if "device" in kwargs else {}
    originals = {id(getattr(one, "numbers", one)): one for one in given}  # for what works in place
    args, kwargs = tree_map_only(OnDevice, lambda one: one.numbers, (args, kwargs))
    result = operation(*args, **kwargs)
    if not stays:
        return result
    return tree_map_only(
        torch.Tensor, lambda one: originals[id(one)] if id(one) in originals else OnDevice(one), result
    )


def _gru_cell(inputs, recurrent, hidden, input_bias, recurrent_bias):
    """torch leaves this to the device, and the CPU has none."""
    given, recalled = (inputs + input_bias).chunk(3, dim=1), (recurrent + recurrent_bias).chunk(3, dim=1)
    reset, update = (given[0] + recalled[0]).sigmoid(), (given[1] + recalled[1]).sigmoid()
    return (given[2] + reset * recalled[2]).tanh().lerp(hidden, update), hidden


_own_operations = torch.library.Library("aten", "IMPL")
_own_operations.impl("_thnn_fused_gru_cell", _gru_cell, "AutogradPrivateUse1")
_library = torch.library.Library("_", "IMPL")
_library.fallback(_run, "PrivateUse1")  # for the operations that make a tensor from none
