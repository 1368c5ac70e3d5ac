"""All that a regression's results depend on, and its words in a methods section."""

from syntrace.analysis.analyses.regression.model import Regression
from syntrace.analysis.core.settings import Settings, setting
from syntrace.analysis.effects.group_settings import GroupSettings, ItemSettings
from syntrace.analysis.effects.slopes import Basis


class RegressionSettings(Settings, frozen=True):
    model: Regression = setting(Regression(), "Model", "")
    group: GroupSettings = setting(GroupSettings(), "Group test", "")
    item_test: ItemSettings = setting(ItemSettings(), "Test over items", "")
    # What the data are like, so that the methods describe only what was run.
    basis: Basis = setting("items", "Kind of trials", "")
    one_participant: bool = setting(False, "One participant", "")
    one_point: bool = setting(False, "One point", "")
    of_participants: tuple[str, ...] = setting((), "Columns of participants", "")

    def methods(self) -> str:
        return " ".join(filter(None, [self._model(), self._variance(), self._test()]))

    def _model(self) -> str:
        model, apart = self.model, set(self.of_participants)
        rows = "averages" if self.basis == "averages" else "single trials"
        where = "" if self.one_point else " at each place and time"
        within = [name for name in model.names if name not in apart]
        products = ([name for name in term if name in within] for term in model.interactions)
        columns = [*within, *dict.fromkeys(" × ".join(own) for own in products if len(own) > 1)]
        named = " and ".join(filter(None, [", ".join(columns), "an intercept"]))
        sentences = [
            f"Each participant's {rows} were regressed{where} on {named}"
            ", by least squares (Smith and Kutas 2015)."
        ]
        sentences += self._times()
        for name, (one, other) in model.levels.items():
            sentences.append(f"{name} was {one} less {other}, and any other level was left out.")
        if model.interactions:
            sentences.append(
                "In interactions, numbers were centred on their mean, and levels were ±0.5."
            )
        if any(apart.intersection(term) for term in model.terms):
            sentences.append(
                f"For effects of {', '.join(self.of_participants)}, the participants' coefficients "
                "were regressed on those columns, with a variance that allows for unequal ones "
                "(HC2 for groups, and HC3 for a covariate)."
            )
        tested = "; ".join(model.described(term) for term in model.terms)
        return " ".join(
            [*sentences, f"Each of these was tested with the rest in the model: {tested}."]
        )

    def _times(self) -> list[str]:
        model, sentences = self.model, []
        if model.start_ms is not None or model.end_ms is not None:
            period = model.start_ms, model.end_ms
            start, end = ("the epoch's edge" if ms is None else f"{ms:g} ms" for ms in period)
            sentences.append(f"The period ran from {start} to {end}.")
        if model.baseline_ms:
            sentences.append(
                "{} from {:g} to {:g} ms was a further covariate, in place of any subtraction of "
                "a baseline (Alday 2019).".format(self._baseline(), *model.baseline_ms)
            )
        return sentences

    def _baseline(self) -> str:
        return "Each place's mean"

    def _variance(self) -> str:
        if self.basis == "averages":
            return "Averages have no items, so t was over participants alone."
        sets = "sets of items" if self.basis == "items" else "trials or their sets"
        if self.one_participant:
            return f"There was one participant, so t was over that person's {sets}."
        return (
            f"The mean coefficient's t used the two-way variance over participants and {sets} "
            "(Cameron, Gelbach and Miller 2011)."
        )

    def _test(self) -> str:
        group, items, flips = self.group, self.item_test, []
        if not self.one_participant:
            flips.append(f"up to {group.permutations:,} of participants (seed {group.seed})")
        if self.basis != "averages":
            flips.append(f"up to {items.shuffles:,} of sets (seed {items.seed})")
        compared = (
            "The size of that t was compared with its size"
            if self.one_point
            else f"Points whose two-tailed t passed p < {group.vertex_p:g} were joined across "
            "neighbours in space and consecutive times, each sign apart. The size of each "
            "cluster's summed t was compared with the largest of either sign"
        )
        larger = "The larger p had to be" if len(flips) > 1 else "Its p had to be"
        return (
            f"{compared} under sign flips (a wild bootstrap; Cameron, Gelbach and Miller 2008): "
            f"{' and '.join(flips)}. {larger} below {group.cluster_p:g}."
        )
