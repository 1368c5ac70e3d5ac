"""A GPU for computers without one. It computes on the CPU, but refuses what CUDA refuses.

Its tensors claim torch's meta device. They cannot become arrays or meet CPU tensors, and its memory
runs out when told to.
"""

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map, tree_map_only

DEVICE = torch.device("meta", 1)  # models are built on the plain meta device
aten = torch.ops.aten


class OnGpu(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    @staticmethod
    def __new__(cls, held):
        layout = {"strides": held.stride(), "storage_offset": held.storage_offset()}
        tensor = cls._make_wrapper_subclass(
            cls, held.shape, dtype=held.dtype, device=DEVICE, **layout
        )
        tensor.held = held
        return tensor

    @classmethod
    def __torch_dispatch__(cls, func, types, args=(), kwargs=None):
        raise AssertionError("a tensor outlived its pretend GPU")


class PretendGpu(TorchDispatchMode):
    allocations = 0
    room = float("inf")  # allocations until the memory runs out

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        kwargs = dict(kwargs or {})
        tensors = [leaf for leaf in tree_leaves((args, kwargs)) if isinstance(leaf, torch.Tensor)]
        there = any(isinstance(tensor, OnGpu) for tensor in tensors)
        if there and func is not aten.copy_.default:
            if any(not isinstance(t, OnGpu) and (t.ndim or t.is_meta) for t in tensors):
                raise RuntimeError(f"{func} expected all tensors to be on the same device")
        elif not there and kwargs.get("device") != DEVICE:
            return func(*args, **kwargs)
        stays = kwargs.get("device") in (None, DEVICE)
        if "device" in kwargs:
            kwargs["device"] = torch.device("cpu")
        returned = func._schema.returns
        if stays and any(r.alias_info is None and "Tensor" in str(r.type) for r in returned):
            self.allocations += 1
            if self.allocations > self.room:
                raise torch.OutOfMemoryError("The pretend GPU is full")
        held_args, held_kwargs = tree_map_only(OnGpu, lambda t: t.held, (args, kwargs))
        result = func(*held_args, **held_kwargs)
        if func._schema.is_mutable and returned:
            return args[0]
        return tree_map(lambda r: OnGpu(r) if stays and torch.is_tensor(r) else r, result)
