"""Whether a job's torch work runs on the GPU or the CPU, and telling the user which."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, TypeVar

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.machine.preferences import read_preferences

if TYPE_CHECKING:
    import torch

T = TypeVar("T")

CPU = "the CPU"

_SEPARATOR = " · "
# Only torch's own allocator raises OutOfMemoryError. The driver, cuBLAS and cuDNN say it in words.
_NO_MEMORY = re.compile("out of memory|ALLOC_FAILED|ALLOCATION_FAILED")
_used = ContextVar[list[str] | None]("devices used", default=None)


class Placement:
    """One job's device: the GPU where that is allowed, until its memory runs out."""

    def __init__(self) -> None:
        self._gpu: torch.device | None
        self._gpu, self._name = _allowed_gpu() or (None, CPU)

    def run(
        self,
        work: Callable[["torch.device"], T],
        progress: Progress,
        on_cpu: Callable[[], T] | None = None,
    ) -> T:
        """`work` must be safe to repeat after it fails midway. `on_cpu` may stand in for it."""
        import torch

        if self._gpu is not None:
            self._announce(progress)
            try:
                return work(self._gpu)
            except RuntimeError as error:
                if not (isinstance(error, torch.OutOfMemoryError) or _NO_MEMORY.search(str(error))):
                    raise
            self._gpu, self._name = None, f"{CPU}, since the GPU's memory ran out"
            torch.cuda.empty_cache()  # here, where the traceback no longer holds the tensors
        self._announce(progress)
        return on_cpu() if on_cpu else work(torch.device("cpu"))

    def _announce(self, progress: Progress) -> None:
        doing = progress.message.partition(_SEPARATOR)[0] or "Working"
        progress.update(0, f"{doing}{_SEPARATOR}on {self._name}")
        if (used := _used.get()) is not None and self._name not in used:
            used.append(self._name)


def _allowed_gpu() -> tuple["torch.device", str] | None:
    import torch

    if not (read_preferences().use_gpu and torch.cuda.is_available()):
        return None
    # TF32 keeps 10 bits of each factor, and cuDNN uses it unless told not to.
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False
    return torch.device("cuda", 0), f"the GPU ({torch.cuda.get_device_name(0)})"


@contextmanager
def telling_devices(tell: Callable[[str], None]) -> Iterator[None]:
    """Once the block has succeeded, tells where this thread's work in it ran."""
    used: list[str] = []
    token = _used.set(used)
    try:
        yield
    finally:
        _used.reset(token)
    tell(f"Ran on {', then on '.join(used) or CPU}.")
