"""What the user has decided in the Surprisal workspace."""

from pydantic import Field, InstanceOf

from syntrace.analysis.analyses.surprisal.choices import CurveChoices, ScatterChoices, Unit
from syntrace.analysis.analyses.words.state import WordsStudy
from syntrace.analysis.stimuli.people_data import People


class SurprisalStudy(WordsStudy, frozen=True):
    surprisal_unit: Unit = "bits"
    surprisal_curves: CurveChoices = CurveChoices()
    surprisal_scatter: ScatterChoices = ScatterChoices()
    people: InstanceOf[People] = Field(default=People(), exclude=True)  # saved as its own file

    @property
    def regions_of_interest(self) -> list[str]:
        """To align on, where no word is marked critical."""
        return []

    def renaming_of(self, old: str, new: str) -> dict[str, object]:
        def follow(name: str) -> str:
            return new if name == old else name

        curves, scatter = self.surprisal_curves, self.surprisal_scatter
        changes = {
            "compare": follow(curves.compare),
            "units": follow(curves.units),
            "split": curves.split and tuple(map(follow, curves.split)),
            "only": curves.only and (follow(curves.only[0]), curves.only[1]),
        }
        groups = scatter.groups and follow(scatter.groups)
        return super().renaming_of(old, new) | {
            "surprisal_curves": curves.model_copy(update=changes),
            "surprisal_scatter": scatter.model_copy(update={"groups": groups}),
            "people": People(tuple(t.with_column_renamed(old, new) for t in self.people.tables)),
        }
