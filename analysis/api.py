"""Syntrace from Python: plain values in, pandas and MNE objects out. See docs/api.md."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from syntrace.analysis.analyses import catalogue
from syntrace.analysis.analyses.balance.results import study_subset
from syntrace.analysis.analyses.catalogue import StudyFolder
from syntrace.analysis.analyses.lists.making import make_lists
from syntrace.analysis.analyses.lists.psychopy import write_lists
from syntrace.analysis.analyses.measures.word_measure import STANDARDISING
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.processor import available_threads, limit_library_threads
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.recordings.store import CONDITION, holds_averages
from syntrace.analysis.scripting import editing
from syntrace.analysis.scripting.participants import (
    participants_frame,
    predictors_frame,
    with_covariate,
)
from syntrace.analysis.scripting.results import corrected_with, inputs_of, parts_of, tasks_of
from syntrace.analysis.scripting.stories import with_listeners, with_story
from syntrace.analysis.scripting.trial_tables import with_trial_tables
from syntrace.analysis.stimuli.items import ItemTable
from syntrace.analysis.study.address import Address, place_of
from syntrace.analysis.study.runner import RunLog, run_study
from syntrace.analysis.study.snapshot import Snapshot
from syntrace.analysis.study.unsaved import save_or_keep

__all__ = ["InputError", "Study", "reproduce"]


class Study:
    """A study folder. Changes stay in memory until `save`; results are stored as they come."""

    def __init__(self, folder: str | os.PathLike[str], *, create: bool = False) -> None:
        """Open a study, or with `create` start one in a new or empty folder."""
        limit_library_threads()
        self._folder = StudyFolder(Path(folder))
        if create:
            self._folder.check_free()
            self._folder.save(catalogue.Study())
        self._study = self._folder.load()

    def stimuli(self) -> pd.DataFrame:
        """A copy of the stimuli, indexed by id."""
        return editing.items_table(self._study.items).set_index("id")

    def settings(self) -> dict[str, Any]:
        """A copy of every setting, by its name in study.json."""
        return self._study.model_dump(mode="json")

    def change(self, /, **settings: Any) -> None:
        """A dict changes only the names that it holds; any other value replaces the old one.

        `stimuli` takes a DataFrame or a file, and `agreement` and `trees` take a file.
        """
        self._study = editing.changed(self._study, settings)

    def import_stimuli(
        self,
        source: "pd.DataFrame | str | os.PathLike[str]",
        *,
        sheet: str | None = None,
        add: bool = False,
        **choices: Any,
    ) -> dict[str, Any]:
        """Import as the window does, with its suggestion for each choice that is not given.

        The items replace the present ones, unless you `add` them. Returns the choices used.
        """
        table = source if isinstance(source, pd.DataFrame) else Path(source)
        kept = self._study.items if add else ItemTable()
        items, used = editing.imported(table, sheet, choices, kept)
        self._study = self._study.edited(items=items)
        return used

    def set_column(self, name: str, values: "Mapping[str, Any] | pd.Series") -> None:
        """Add or replace a column of the stimuli, from values by id. Numbers make a measure."""
        self._study = self._study.edited(items=editing.with_column(self._study.items, name, values))

    def add_measure(self, source: str, **settings: Any) -> str:
        """Add a model's measure, and return the name by which to test it."""
        where, entry = self._study.entry_for_measure(source, settings)
        grown = editing.changed(self._study, {where: [*self.settings()[where], entry]})
        *earlier, new = getattr(grown, where)
        if new not in earlier:
            if new.name in self._study.measure_names:
                raise InputError(f'Another measure is named "{new.name}". Remove it first.')
            self._study = grown
        return str(new.name)

    def add_recording(
        self, participant: str, path: str | os.PathLike[str], **settings: Any
    ) -> None:
        """Add one participant's trials in one epoch. `status` says whether they can be read."""
        if holds_averages(Path(path)):
            space = "sources" if settings.get("inverse") else "sensors"
            settings = {"id_column": CONDITION, "space": space, **settings}
        entry = {"participant": participant, "path": os.fspath(path), **settings}
        self.change(recordings=[*self.settings()["recordings"], entry])

    def pick_subset(self, size: int, *, seed: int = 0) -> str:
        """Untick all but the best-matched sets or items, by `balance`. Returns the methods text."""
        study = editing.changed(self._study, {"subset": {"size": size, "seed": seed}})
        subset = study_subset(Snapshot(self._folder, study, _threads(None)))
        self._study = study.edited(**subset.changes(study))
        return subset.methods

    def export_lists(self, folder: str | os.PathLike[str]) -> list[str]:
        """Write the `lists` for PsychoPy, in a new folder inside this one. Returns any notes."""
        lists = make_lists(self._study, Progress())
        notes = write_lists(lists, self._study.items, Path(folder), Progress())
        self._study = self._study.edited(exported_lists=lists.digest)
        return [*notes, *lists.notes]

    def add_trial_table(
        self,
        *paths: str | os.PathLike[str],
        participant_column: str = "",
        value_column: str | Sequence[str] = (),
        keep: Mapping[str, Any] | None = None,
        sheet: str = "",
        unit: str = "",
        **settings: Any,
    ) -> list[str]:
        """Add everyone in tables that have a row for each trial, and return their names.

        `settings` are a recording's. With a `word_column`, the sentences join the stimuli.
        """
        columns = [value_column] if isinstance(value_column, str) else list(value_column)
        layout = {"part": sheet, "participant_column": participant_column, "unit": unit}
        choices = {"table": {**layout, "value_columns": columns}, **settings}
        before, files = len(self._study.recordings), list(map(Path, paths))
        self._study = with_trial_tables(self._study, files, choices, keep or {})
        return [each.participant for each in self._study.recordings[before:]]

    def add_story(self, *files: str | os.PathLike[str], tier: str = "") -> list[str]:
        """Add a story's texts (.txt), word times and sounds (.wav), and return its parts' ids."""
        self._study, parts = with_story(self._study, list(map(Path, files)), tier)
        return parts

    def add_listeners(
        self, *paths: str | os.PathLike[str], starts: Mapping[str, Any], **settings: Any
    ) -> list[str]:
        """Add continuous recordings of the story, or folders of them, and return their names.

        `starts` gives each part's event, or "start of file". `settings` are a recording's or a
        story's.
        """
        before = len(self._study.recordings)
        self._study = with_listeners(self._study, list(map(Path, paths)), starts, settings)
        return [each.participant for each in self._study.recordings[before:]]

    def participants(self) -> pd.DataFrame:
        """A row for each recording: whether it counts, its covariates, trials and state."""
        return participants_frame(self._snapshot().standing)

    def set_covariate(self, name: str, values: "Mapping[str, Any] | pd.Series") -> None:
        """Add or replace a column of the participants, such as a group, from values by name."""
        self._study = with_covariate(self._study, name, values)

    def predictors(self) -> pd.DataFrame:
        """What the trials can be explained by: each column's name, level and kind."""
        return predictors_frame(self._snapshot().standing)

    def save(self) -> None:
        """Write the items and settings to the folder."""
        save_or_keep(self._folder, self._study)

    def status(self) -> pd.DataFrame:
        """A row for each planned result: current, stale, not run or cannot run, and why."""
        rows = [
            [task.step.name, *place_of(task).values(), status.state, status.reason]
            for task, status in self._snapshot().standing.status.items()
        ]
        columns = ["step", "measure", "epoch", "participant", "state", "reason"]
        return pd.DataFrame(rows, columns=columns)

    def run(self, step: str | None = None, *, threads: int | None = None) -> None:
        """Compute what is missing or stale: all of it, or one step with what it needs."""
        if step and step not in (now := self._snapshot()).steps:
            asking = self._study.edited(wanted=(*self._study.wanted, step))
            if step not in Snapshot(self._folder, asking).steps:
                raise now.no_step(step)
            self._study = asking
        _run(self._snapshot(threads), step or "")

    def result(self, name: str, /, **options: Any) -> dict[str, Any]:
        """A result's tables and maps by name. One that is stale or not run is refused."""
        return parts_of(self._snapshot(), Address(name, **options))

    def _snapshot(self, threads: int | None = None) -> Snapshot:
        return Snapshot(self._folder, self._study, _threads(threads))


def reproduce(
    folder: str | os.PathLike[str],
    name: str,
    *,
    options: Mapping[str, Any],
    settings: Mapping[str, Any],
    inputs: Mapping[str, str] | None = None,
    threads: int | None = None,
) -> dict[str, Any]:
    """A result under just these settings, computed unless it is stored. Copy as Python calls it.

    It is refused if an input no longer has the digest given. The study's settings are not used.
    """
    limit_library_threads()
    home, address = StudyFolder(Path(folder)), Address(name, **options)
    study = editing.with_settings(home.load(), settings, home.path)
    before = Snapshot(home, study, _threads(threads))
    tasks = tasks_of(before, address)
    before.check_possible(tasks)
    now = inputs_of(before, address)
    # A script from before that was the default does not name it, and would get other numbers.
    stated = {STANDARDISING: None, **inputs} if inputs else {}
    if changed := [what for what, then in stated.items() if now.get(what) != then]:
        raise InputError(
            f"Since this script was copied, {changed[0]} changed, so the result would differ. "
            "Restore that, or delete `inputs` from the script to compute with what there is now."
        )
    tasks += corrected_with(before, address)
    waiting = (task for task in tasks if task in before.standing.to_run)
    for step in dict.fromkeys(task.step.name for task in waiting):
        _run(before, step)
    return parts_of(Snapshot(home, study, before.threads), address)


def _threads(asked: int | None) -> int:
    if asked is not None and asked < 1:
        raise InputError(f"threads is {asked}. Give 1 or more.")
    return asked or available_threads()


def _run(snapshot: Snapshot, step: str) -> None:
    run_study(snapshot.folder, snapshot.study, snapshot.threads, Progress(), RunLog(), step)
