"""A story's listeners and some predictors, as the inputs of a task."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from syntrace.analysis.analyses.stories.listeners import Listener, listener_of
from syntrace.analysis.analyses.stories.state import ENVELOPE, StoriesStudy
from syntrace.analysis.analyses.trials.predictors import (
    Predictor,
    find_predictor,
    predictors_among,
    trial_ids,
)
from syntrace.analysis.analyses.trials.source import trial_source
from syntrace.analysis.analyses.trials.values import ValueSource, value_source
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import listed
from syntrace.analysis.io.files import digest, stamp_of, stamped_digest
from syntrace.analysis.recordings.continuous.envelope import POWER, envelope
from syntrace.analysis.recordings.continuous.participant import StoryParticipant
from syntrace.analysis.study.enrolment import Enrolment, participants_in
from syntrace.analysis.study.plan import Plan
from syntrace.analysis.study.task import Task

ENVELOPE_METHODS = (
    "The envelope was the sound's absolute value, low-pass filtered and resampled to the "
    f"recordings' rate, raised to the power {POWER:g} and divided by its SD."
)
_NO_STORY = "The study has no recordings of a story. Add some with Story, under Recordings."
_ENVELOPE = Predictor(ENVELOPE, "trial", False, (), ENVELOPE, "item", editable=False)


@dataclass(frozen=True, eq=False)
class StorySource:
    """Listeners before their predictors are loaded. With a `problem`, they cannot be."""

    reads: tuple[Enrolment, ...]
    people: list[StoryParticipant]  # sorted by name
    predictors: dict[str, Predictor]  # those of words and parts, by the names that were asked for
    sounds: Mapping[str, Path]  # by part, if ENVELOPE was asked for
    inputs: dict[str, str]
    problem: str
    notes: list[str]  # on who was left out
    sources: Mapping[str, ValueSource]

    @property
    def needs(self) -> tuple[Task, ...]:
        return tuple(dict.fromkeys(task for each in self.sources.values() for task in each.needs))

    @property
    def simulated(self) -> bool:
        return any(person.contents.simulated for person in self.people)

    def load(self) -> list[Listener]:
        """Once the needs are stored. No recording is read."""
        if self.problem:
            raise InputError(self.problem)
        people = [person.with_every_word() for person in self.people]
        columns = {name: source.load(people) for name, source in self.sources.items()}
        continuous, listeners = self._envelopes(), []
        for at, person in enumerate(people):
            row = {word: number for number, word in enumerate(trial_ids(person))}
            rows = {h.script.item: [row[w] for w in h.script.words] for h in person.hearings}
            values = {
                part: {name: column[at][own] for name, column in columns.items()}
                for part, own in rows.items()
            }
            listeners.append(listener_of(self.people[at], values, continuous))
        return listeners

    def _envelopes(self) -> dict[str, dict[str, np.ndarray]]:
        heard = {own.script.item: own for person in self.people for own in person.hearings}
        found = {
            part: envelope(path, heard[part].rate, heard[part].samples)
            for part, path in self.sounds.items()
        }
        spread = np.concatenate(list(found.values())).std() if found else 1
        return {part: {ENVELOPE: own / (spread or 1)} for part, own in found.items()}


def story_source(plan: Plan[StoriesStudy], names: Sequence[str]) -> StorySource:
    """Of those who are included. A name is ENVELOPE, or one of `story_predictors`.

    Outside a plan, give `Plan(study, standing.enrolments, folder.results)`.
    """
    if (epoch := plan.study.story_epoch) is None:
        return StorySource((), [], {}, {}, {}, _NO_STORY, [], {})
    trials, (people, offered) = trial_source(plan, epoch, ()), plan.shared(_everyone)
    problems, predictors, sources = [trials.problem], {}, {}
    if len(people) < len(trials.people):
        problems.append(f'The epoch "{epoch}" has trials as well as a story. Rename one.')
    sounds: dict[str, Path] = {}
    digests: dict[str, object] = {}
    for name in names if people else ():
        try:
            if name == ENVELOPE and (plan.study.sounds or name not in plan.study.word_columns):
                sounds = _sounds(plan.study, people)
                digests[name] = {part: _sound_digest(path) for part, path in sounds.items()}
            else:
                predictors[name] = find_predictor(offered, name)
                sources[name] = value_source(plan, predictors[name], people)
                digests[name] = sources[name].digest
        except InputError as error:
            problems.append(str(error))
    inputs = trials.inputs | {"the predictors": digest(digests)}
    problem = next(filter(None, problems), "")
    heard = [each for each in trials.people if isinstance(each, StoryParticipant)]
    return StorySource(
        trials.reads, heard, predictors, sounds, inputs, problem, trials.notes, sources
    )


def story_predictors(study: StoriesStudy, enrolments: Sequence[Enrolment]) -> list[Predictor]:
    """To offer: the columns of the words and the parts, and ENVELOPE if there are sounds."""
    people = _listening(study, enrolments)
    found = [each for each in _of_the_story(study, people) if not each.is_label]
    return [*found, _ENVELOPE] if people and study.sounds else found


def _everyone(plan: Plan[StoriesStudy]) -> tuple[list[StoryParticipant], list[Predictor]]:
    people = _listening(plan.study, plan.enrolments)
    return people, _of_the_story(plan.study, people)


def _listening(study: StoriesStudy, enrolments: Sequence[Enrolment]) -> list[StoryParticipant]:
    epoch = study.story_epoch
    people = [] if epoch is None else participants_in(enrolments, epoch)
    own = (each.with_every_word() for each in people if isinstance(each, StoryParticipant))
    return sorted(own, key=lambda person: person.name)


def _of_the_story(study: StoriesStudy, people: Sequence[StoryParticipant]) -> list[Predictor]:
    return [each for each in predictors_among(study, people) if each.level != "participant"]


def _sounds(study: StoriesStudy, people: Sequence[StoryParticipant]) -> dict[str, Path]:
    heard = sorted({own.script.item for person in people for own in person.hearings})
    given = {sound.part: sound.path for sound in study.sounds}
    if lacking := [part for part in heard if part not in given]:
        raise InputError(
            f"The envelope needs a sound for each part, and there is none for {listed(lacking)}. "
            "Add the WAV files with Story, under Recordings."
        )
    return {part: given[part] for part in heard}


def _sound_digest(path: Path) -> str:
    if not path.exists():
        raise InputError(f"The sound {path} was not found. Connect its drive, or relink it.")
    return stamped_digest(stamp_of(path))
