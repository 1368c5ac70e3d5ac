"""A study's test suites. Their sentences are among its items."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from syntrace.analysis.analyses.suites.formulas import WHOLE
from syntrace.analysis.analyses.suites.reading import Imported, read_suites
from syntrace.analysis.analyses.suites.suite import Suite
from syntrace.analysis.analyses.surprisal.state import SurprisalStudy
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import listed
from syntrace.analysis.stimuli.editing import append


class SuitesStudy(SurprisalStudy, frozen=True):
    suites: tuple[Suite, ...] = ()

    @property
    def regions_of_interest(self) -> list[str]:
        terms = ((suite, term) for suite in self.suites for term in suite.terms())
        return [suite.region_name(term) for suite, term in terms if term.region != WHOLE]

    def suite_named(self, name: str) -> Suite:
        """A blank name means the first."""
        for suite in self.suites:
            if name in ("", suite.name):
                return suite
        known = listed(suite.name for suite in self.suites) or "none"
        raise InputError(f'The study has no suite "{name}". Import it. Its suites are: {known}.')

    def removal_of_suite(self, suite: Suite) -> dict[str, object]:
        """With its items."""
        gone = set(map(id, suite.among(self.items, self.items.items)))
        kept = tuple(item for item in self.items.items if id(item) not in gone)
        suites = tuple(each for each in self.suites if each.name != suite.name)
        return {"items": replace(self.items, items=kept), "suites": suites}

    def addition_of_suites(self, found: Sequence[Imported]) -> dict[str, object]:
        """One of the same name is replaced, items and all."""
        study = self
        for suite, items in found:
            study = study.edited(**study.removal_of_suite(suite))
            taken = {item.id for item in study.items.items}
            for item in (item for item in items.items if item.id in taken):
                raise InputError(
                    f'The stimuli have an item "{item.id}" already, as {suite.name} does. Change '
                    "its id or remove it, and import the suite again."
                )
            study = study.edited(items=append(study.items, items), suites=(*study.suites, suite))
        return {"items": study.items, "suites": study.suites}

    def with_files_read(self, changes: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
        changes, notes = super().with_files_read(changes)
        given = changes.get("suites")
        if (
            given
            and isinstance(given, list | tuple)
            and all(isinstance(p, str | Path) for p in given)
        ):
            study = self.edited(items=changes.get("items", self.items))
            changes = changes | study.addition_of_suites(
                [s for p in given for s in read_suites(Path(p))]
            )
        return changes, notes
