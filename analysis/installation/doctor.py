"""What this computer offers Syntrace, and what to do where it falls short. Needs no network."""

import os
import platform
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Literal, NamedTuple

from syntrace.analysis.analyses.words.settings import USUAL_MODEL
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.processor import available_threads, machine_memory
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted
from syntrace.analysis.machine.preferences import read_preferences
from syntrace.analysis.models.lstm.published import PUBLISHED_NAME, cached_published
from syntrace.analysis.models.shared_models import readable, shared_folders
from syntrace.analysis.models.transformer.depths import DEFAULT_MODEL
from syntrace.analysis.models.transformer.hub import cached_folder

_GB = 10**9
_ENOUGH_MEMORY = 7.5 * _GB  # what a computer sold with 8 GB reports at least
_ENOUGH_DISK = 5 * _GB


class Finding(NamedTuple):
    status: Literal["OK", "Note", "Problem"]  # a note limits some work, and a problem stops it
    text: str
    remedy: str = ""


Check = Callable[[], Iterator[Finding]]
Findings = Sequence[tuple[str, Finding]]


def examine(display_checks: Mapping[str, Check], progress: Progress) -> Findings:
    """The window supplies the checks of the display, since the engine knows nothing of it."""
    checks = {"Models": _models, "Memory": _memory, "Disk": _disk, "Threads": _threads, "GPU": _gpu}
    findings = []
    for (topic, check), part in progress.each([*display_checks.items(), *checks.items()]):
        part.update(0, f"Checking: {topic}")
        try:
            for finding in check():
                findings.append((topic, finding))
        except InputError as error:
            findings.append((topic, Finding("Problem", str(error))))
        except (OSError, ImportError) as error:
            remedy = "Check the permissions of any folder named here, or install Syntrace again."
            findings.append((topic, Finding("Problem", f"The check failed: {error}", remedy)))
    return findings


def installation() -> str:
    python = f"Python {platform.python_version()} in {sys.prefix}"
    return f"Syntrace {version('syntrace')} on {platform.platform()}, with {python}"


def verdict(findings: Findings) -> str:
    problems = sum(finding.status == "Problem" for _, finding in findings)
    return f"Found {counted(problems, 'problem')}." if problems else "Found no problems."


def as_text(findings: Findings) -> str:
    lines = [installation(), ""]
    for topic, finding in findings:
        lines.append(f"{finding.status:<8}{topic}: {finding.text}")
        if finding.remedy:
            lines.append(f"{'':<8}Remedy: {finding.remedy}")
    return "\n".join([*lines, "", verdict(findings)])


def _models() -> Iterator[Finding]:
    for folder in shared_folders():
        if readable(folder) and folder.is_dir():
            yield Finding("OK", f"Shared models are looked for in {folder}.")
        else:
            remedy = "Connect its drive, or correct Shared models in Settings or SYNTRACE_MODELS."
            yield Finding("Problem", f"The shared folder {folder} cannot be read.", remedy)
    lstm = cached_published()
    for name, use, place in (
        (DEFAULT_MODEL, "BERT and the example", cached_folder(DEFAULT_MODEL)),
        (USUAL_MODEL, "surprisal", cached_folder(USUAL_MODEL)),
        (PUBLISHED_NAME, "the LSTM of the papers", lstm.model.parent if lstm else None),
    ):
        if place:
            yield Finding("OK", f"{name} is in {place}.")
        else:
            yield Finding(
                "Note",
                f"{name}, for {use}, is not here yet.",
                "It is downloaded on first use. With no network, run `syntrace fetch-models "
                f"{name} --out FOLDER` elsewhere, and choose that folder as Shared models.",
            )


def _memory() -> Iterator[Finding]:
    text = f"{(memory := machine_memory()) / _GB:.1f} GB for Syntrace."
    if memory >= _ENOUGH_MEMORY:
        yield Finding("OK", text)
    else:
        remedy = "With under 8 GB, close other programs, use fewer threads and prefer bert-base."
        yield Finding("Note", text, remedy)


def _disk() -> Iterator[Finding]:
    from huggingface_hub.constants import HF_HUB_CACHE

    for use, place, otherwise in (
        ("studies and settings", Path.home(), "keep studies on another drive"),
        ("downloaded models", Path(HF_HUB_CACHE), "name another folder in HF_HUB_CACHE"),
        ("temporary files", Path(tempfile.gettempdir()), "name another folder in TMPDIR"),
    ):
        existing = next((path for path in (place, *place.parents) if path.exists()), place)
        free = shutil.disk_usage(existing).free
        text = f"{free / _GB:.1f} GB free for {use}, in {place}."
        if not os.access(existing, os.W_OK):
            text = f"{place}, for {use}, cannot be written to."
            yield Finding("Problem", text, f"Ask for permission to write there, or {otherwise}.")
        elif free < _ENOUGH_DISK:
            remedy = f"Make room for {_ENOUGH_DISK // _GB} GB, or {otherwise}."
            yield Finding("Problem" if free < _GB else "Note", text, remedy)
        else:
            yield Finding("OK", text)


def _threads() -> Iterator[Finding]:
    granted = available_threads()
    present = os.cpu_count() or granted
    text = f"Syntrace may use {granted} of this computer's {counted(present, 'processor thread')}."
    if granted < present:
        yield Finding("Note", text, "For more, ask the batch system or the administrator.")
    elif granted == 1:
        yield Finding(
            "Note", text, "Jobs will slow the window. Run long ones on a larger computer."
        )
    else:
        yield Finding("OK", text)


def _gpu() -> Iterator[Finding]:
    import torch

    if not torch.version.cuda:
        yield Finding(
            "Note",
            f"PyTorch {torch.__version__} is built without CUDA, so models run on the processor.",
            "No analysis needs a GPU. To use one from NVIDIA, see Installing in the manual.",
        )
    elif not torch.cuda.is_available():
        remedy = f"If there is one, install a driver for CUDA {torch.version.cuda} or later."
        yield Finding("Note", "No NVIDIA GPU was found, so models run on the processor.", remedy)
    elif not read_preferences().use_gpu:
        text = f"{torch.cuda.get_device_name()} is there, but is not used."
        yield Finding("Note", text, "Tick Use the GPU in Settings.")
    else:
        yield Finding("OK", f"Models run on {torch.cuda.get_device_name()}.")
