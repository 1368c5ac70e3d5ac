"""Adding trial tables to a study from a script."""

import warnings
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.recordings.finding import distinct_names, joined
from syntrace.analysis.recordings.store import cell_text
from syntrace.analysis.recordings.trial_tables import participants_of, rebuild_sentences
from syntrace.analysis.scripting.editing import with_settings


def with_trial_tables(
    study: Study, paths: Sequence[Path], choices: Mapping[str, Any], keep: Mapping[str, Any]
) -> Study:
    """`choices` are a recording's, and `keep` has the value or values to keep in each column."""
    if not paths:
        raise InputError("Give the trial table's path, or one for each participant.")
    keeps = [{"column": column, "values": _texts(values)} for column, values in keep.items()]
    entries = [
        {"participant": name, "path": path, "keep_events": keeps, **choices}
        for name, path in zip(distinct_names(paths), paths, strict=True)
    ]
    files, items = with_settings(study, {"recordings": entries}).recordings, study.items
    told: list[str] = []
    added = joined(participants_of(files, Progress(), told.append))
    if files[0].word_column:
        sentences = rebuild_sentences(files, Progress())
        told += [*sentences.faults, *sentences.disagreements(items)]
        items = sentences.added_to(items)
    for warning in told:
        warnings.warn(warning, stacklevel=3)
    return study.edited(recordings=(*study.recordings, *added), items=items)


def _texts(values: Any) -> list[str]:
    several = isinstance(values, Collection) and not isinstance(values, str)
    return list(map(cell_text, values if several else [values]))
