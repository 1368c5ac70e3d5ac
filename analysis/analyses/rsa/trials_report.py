"""The items and trials behind each participant's stored fits, for the report's methods."""

from collections import defaultdict
from typing import cast

from syntrace.analysis.analyses.rsa.step import RSA, FitRequest, category_notes
from syntrace.analysis.analyses.rsa.trial_counts import Counts, trial_counts
from syntrace.analysis.core.wording import span
from syntrace.analysis.study.report_parts import Section, Sheet, current
from syntrace.analysis.study.status import StudyStatus


def describe_trials(section: Section, standing: StudyStatus) -> None:
    filled: dict[str, set[str]] = {}
    # By recording, the measures that had each number of items and of trials.
    fits: dict[tuple[str, str], dict[Counts, list[str]]] = defaultdict(dict)
    for task, record in current(standing, RSA):
        if task.measure not in filled:
            request = cast(FitRequest, task.request())
            told = category_notes([request.measure, *request.controls])
            section.methods += [note for note in told if note not in section.methods]
            filled[task.measure] = request.measure.filled().intersection(
                *(control.filled() for control in request.controls)
            )
        person = task.reads[0].participant
        assert person
        items, notes = cast(int, record.values["items"]), cast(list[str], record.values["notes"])
        # The match is in a current fit's key.
        counts = trial_counts(items, notes, person.match, filled[task.measure])
        fits[task.epoch, task.participant].setdefault(counts, []).append(task.measure)
    for task, record in current(standing):  # those that read the recordings for themselves
        for name, each in cast(dict[str, list[int]], record.values.get("analysed", {})).items():
            fits[task.epoch, name].setdefault(Counts(*each), []).append(task.measure)
    for epoch in dict.fromkeys(epoch for epoch, _ in fits):
        every = [counts for (own, _), found in fits.items() if own == epoch for counts in found]
        used, trials = span(c[0] for c in every), span(n for c in every for n in c[1:])
        where = f" in the {epoch} epoch" if epoch else ""
        by_word = any(person.match.by_word for person in standing.enrolled(epoch))
        units = "words (each in the set of its sentence)" if by_word else "items"
        section.methods.append(
            f"Each participant's fits{where} used {used} {units}, from {trials} trials."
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
