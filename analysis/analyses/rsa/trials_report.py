"""The items and trials behind each participant's stored fits, for the report's methods."""

import re
from collections import defaultdict
from typing import cast

from syntrace.analysis.analyses.rsa.step import RSA, FitRequest
from syntrace.analysis.core.wording import span
from syntrace.analysis.recordings.matching import Match
from syntrace.analysis.study.report_parts import Section, Sheet, current
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import Record

# A fit keeps this count only in the note that `Participant.read_trials` wrote.
_SPOILT = re.compile(r"Left out ([\d,]+) trials? with NaN")


def describe_trials(section: Section, standing: StudyStatus) -> None:
    filled: dict[str, set[str]] = {}
    # By recording, the measures that had each number of items and of trials.
    fits: dict[tuple[str, str], dict[tuple[int, int, int], list[str]]] = defaultdict(dict)
    for task, record in current(standing, RSA):
        if task.measure not in filled:
            request = cast(FitRequest, task.request())
            filled[task.measure] = request.measure.filled().intersection(
                *(control.filled() for control in request.controls)
            )
        person = task.reads[0].participant
        assert person
        counts = _counts(record, person.match, filled[task.measure])
        fits[task.epoch, task.participant].setdefault(counts, []).append(task.measure)
    for epoch in dict.fromkeys(epoch for epoch, _ in fits):
        every = [counts for (own, _), found in fits.items() if own == epoch for counts in found]
        items, trials = span(c[0] for c in every), span(n for c in every for n in c[1:])
        where = f" in the {epoch} epoch" if epoch else ""
        section.methods.append(
            f"Each participant's fits{where} used {items} items, from {trials} trials."
        )
    rows = [
        [name, epoch, "; ".join(measures) if len(found) > 1 else "all", items, span(trials)]
        for (epoch, name), found in fits.items()
        for (items, *trials), measures in found.items()
    ]
    if rows:
        columns = ("participant", "epoch", "measures", "items", "trials")
        hidden = () if any(epoch for epoch, _ in fits) else ("epoch",)
        sheet = Sheet("Items and trials analysed", columns, rows, len(rows), hidden)
        section.samples.append((sheet, standing.simulated))


def _counts(record: Record, match: Match, filled: set[str]) -> tuple[int, int, int]:
    """Its items, and the fewest and most trials that it can have used.

    The match is in a current fit's key. The two bounds differ only where items were repeated,
    some had no value and some trials had no signal, since a fit does not record which were both.
    """
    items, notes = cast(int, record.values["items"]), cast(list[str], record.values["notes"])
    spoilt = sum(int(found[1].replace(",", "")) for found in map(_SPOILT.match, notes) if found)
    usable = [len(trials) for item, trials in match.trials.items() if item in filled]
    sound = sum(map(len, match.trials.values())) - spoilt
    return items, max(items, sum(usable) - spoilt), min(sound, sum(usable) - len(usable) + items)
