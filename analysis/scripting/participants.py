"""Participants and predictors, to and from the plain values of a script."""

from typing import Any

import pandas as pd

from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.analyses.trials.participants import INCLUDED, participants_table, with_cells
from syntrace.analysis.analyses.trials.predictors import predictors_of
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import listed
from syntrace.analysis.io.numerals import beyond_doubt
from syntrace.analysis.recordings.store import cell_text
from syntrace.analysis.study.enrolment import ENROLMENT_COLUMNS
from syntrace.analysis.study.status import StudyStatus


def participants_frame(standing: StudyStatus[Study]) -> pd.DataFrame:
    study, enrolments = standing.study, standing.enrolments
    columns, rows = participants_table(study, enrolments)
    shown = pd.DataFrame(rows, columns=columns)
    return pd.DataFrame(
        {
            "participant": [each.recording.participant for each in enrolments],
            "epoch": [each.recording.epoch for each in enrolments],
            "included": shown[INCLUDED] == "yes",
            **{name: shown[name] for name in study.covariates},
            "trials": [len(e.participant.moments) if e.participant else 0 for e in enrolments],
            "state": shown[ENROLMENT_COLUMNS[-1]],
        }
    )


def predictors_frame(standing: StudyStatus[Study]) -> pd.DataFrame:
    rows = [
        [each.name, epoch, each.level, each.categorical, each.levels, each.qualified]
        for epoch in standing.study.every_epoch
        for each in predictors_of(standing.study, standing.enrolments, epoch, labels=True)
    ]
    columns = ["name", "epoch", "level", "categorical", "levels", "qualified"]
    return pd.DataFrame(rows, columns=columns)


def with_covariate(study: Study, name: str, values: Any) -> Study:
    given = list(values.items())
    texts = ["" if pd.isna(value) else cell_text(value) for _, value in given]
    if not any(isinstance(value, str) for _, value in given):
        texts = beyond_doubt(texts)
    cells = dict(zip((cell_text(person) for person, _ in given), texts, strict=True))
    if len(cells) < len(given):
        raise InputError(f'The values of "{name}" repeat a participant. Give one value for each.')
    names = study.participant_names
    if strangers := sorted(cells.keys() - {*names}):
        raise InputError(
            f'"{name}" has values for {listed(strangers)}, who have no recording. The '
            f"participants are {listed(names) or 'yet to be added'}."
        )
    everyone = {person: cells.get(person, "") for person in names}
    return study.edited(covariates=with_cells(study.covariates, {name: everyone}))
