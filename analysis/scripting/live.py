"""How a result is declared that a panel computes as you look, and that no study stores."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from syntrace.analysis.files import digest, stamp_of, stamped_digest
from syntrace.analysis.scripting.frames import Parts
from syntrace.analysis.scripting.snapshot import Snapshot
from syntrace.analysis.study.state import Study
from syntrace.analysis.study.task import Task


@dataclass(frozen=True)
class Live:
    compute: Callable[..., Parts]  # given a snapshot, and the options by keyword
    # All that it reads, apart from the stored results that it needs:
    settings: tuple[str, ...] = ()  # by their names in study.json
    inputs: Callable[[Study], dict[str, str]] = lambda study: {}
    needs: Callable[[Snapshot, Mapping[str, Any]], list[Task]] = lambda snapshot, options: []


def item_inputs(study: Study) -> dict[str, str]:
    counts = study.bert.counts and stamped_digest(stamp_of(study.bert.counts))
    return {"the stimuli": digest(study.items.to_tsv()), "the corpus counts": counts or "bundled"}
