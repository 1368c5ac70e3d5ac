"""The time and memory that the searchlights and their tests will take, known before they run."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from syntrace.analysis.analyses.rsa.costs import (
    searchlight_seconds,
    verdict_memory,
    verdict_seconds,
)
from syntrace.analysis.analyses.rsa.recorded import settled
from syntrace.analysis.analyses.rsa.state import RsaStudy
from syntrace.analysis.analyses.rsa.step import searchlight_memory
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.processor import check_memory
from syntrace.analysis.core.wording import counted, duration
from syntrace.analysis.recordings.participant import Participant

_PROGRAM_BYTES = 400_000_000


class RunCost(NamedTuple):
    seconds: float
    memory: int  # in bytes, beside the program's own

    def describe(self, threads: int) -> str:
        text = (
            f"A full run takes about {duration(self.seconds)} on {counted(threads, 'thread')}, "
            f"and {(_PROGRAM_BYTES + self.memory) / 1e9:.1f} GB of memory."
        )
        try:
            check_memory(
                self.memory,
                "Its largest step",
                "Choose a shorter period, a lower sampling rate or a coarser grid.",
            )
        except InputError as error:
            return f"{text} {error}"
        return text


def run_cost(study: RsaStudy, people: Sequence[Participant], threads: int) -> RunCost:
    """Recordings run one by one, so the memory is the largest's. One measure if none is ticked."""
    searchlight = settled(study.searchlight, people)
    settings = study.brain_settings.model_copy(update={"searchlight": searchlight})
    seconds, memory, measures = 0.0, 0, Counter(effect.epoch for effect in study.effects)
    for epoch in {each.recording.epoch for each in people}:
        if not (tested := measures[epoch] if study.tested else 1):
            continue
        own, models = (
            [p for p in people if p.recording.epoch == epoch],
            tested + len(study.controls),
        )
        with suppress(InputError):  # it will not run, and the Analysis panel says why
            for each in own:
                seconds += searchlight_seconds(searchlight, each, models, threads)
                memory = max(memory, searchlight_memory(searchlight, each, models, threads))
            if len(own) > 1:
                seconds += verdict_seconds(settings, own, tested, threads)
                memory = max(memory, verdict_memory(settings, own, threads))
    return RunCost(seconds, memory)
