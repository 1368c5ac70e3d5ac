"""What is drawn, in words and as tables."""

import numpy as np

from syntrace.analysis.analyses.erp.request import ErpRequest
from syntrace.analysis.analyses.erp.waves import Waves
from syntrace.analysis.core.wording import counted, listed, span
from syntrace.analysis.effects.slopes import signed
from syntrace.analysis.study.report_parts import Sheet


def whose(request: ErpRequest) -> str:
    people = request.source.people
    return people[0].name if len(people) == 1 else counted(len(people), "participant")


def where(channels: tuple[str, ...]) -> str:
    return channels[0] if len(channels) == 1 else f"the mean of {listed(channels, 5)}"


def period_text(period: tuple[float, float] | None) -> str:
    assert period
    return " to ".join(dict.fromkeys(f"{ms:z.0f}".replace("-", "−") for ms in period)) + " ms"


def interval_name(waves: Waves) -> str:
    if waves.over == "trials":
        return f"95% CI over the trials of {waves.participants[0]}"
    return "95% CI over participants" if waves.over else ""


def summary(waves: Waves) -> str:
    """The size of the difference, or of the only wave, at the chosen channels and period."""
    request, name = waves.request, waves.difference or waves.names[0]
    found, (places, times) = waves.estimates(in_period=True)[name], request.frame.shape
    at = f" at {where(waves.choices.channels)}" if places > 1 else ""
    when = f", {period_text(waves.choices.period_ms)}" if times > 1 else ""
    if np.isnan(found.mean[0]):
        return f"{name}{at} has no values."
    text = f"{name}{at}{when}: {signed(found.mean[0])} {request.unit}"
    if ends := found.interval:
        text += f" ({interval_name(waves)}: {signed(ends[0][0])} to {signed(ends[1][0])})"
    return f"{text}{', in simulated data' if request.source.simulated else ''}."


def notes(waves: Waves) -> list[str]:
    """On who is in which wave."""
    request, counts, told = waves.request, waves.averages.counts, list[str]()
    if not request.averaged:
        each = " of a participant" if len(counts) > 1 else ""
        trials = span(counts[counts > 0].tolist())
        told.append(f"Each average{each} is of {trials} trial{'' if trials == '1' else 's'}.")
    if len(counts) > 1:
        names, by = np.array(waves.participants), request.predictor
        for name, own, units in zip(waves.names, counts.T, waves.units, strict=True):
            if not (own.all() or (by and by.level == "participant")):
                told.append(f"{listed(names[own == 0])}: no trial of {name}.")
            if (blank := (own > 0) & np.isnan(units).any(axis=1)).any():
                told.append(f"{listed(names[blank])}: left out, for a channel without values.")
    if waves.pair and waves.over == "participants":
        count = counted(waves.estimates(in_period=True)[waves.difference].size, "participant")
        how = "paired, in" if waves.paired else "between groups, of"
        told.append(f"The difference is {how} {count}.")
    found = [*told, *request.source.notes, *request.frame.notes, *waves.averages.notes]
    return list(dict.fromkeys(found))


def methods(waves: Waves) -> str:
    request, by = waves.request, waves.request.predictor
    rows = (
        "averages were averaged with equal weights" if request.averaged else "trials were averaged"
    )
    if not by:
        split = ""
    elif by.categorical:
        split = f" by {by.name}"
    else:
        split = f" in {counted(len(waves.names), 'bin')} of {by.name}, cut at its quantiles"
    if waves.over != "participants":
        text = f"For display, {waves.participants[0]}'s {rows}{split}."
    else:
        text = (
            f"For display, each participant's {rows}{split}, and participants counted equally in "
            "the grand averages."
        )
    if waves.over:
        how = "paired t" if waves.paired else "Welch's t" if waves.pair else "t"
        text += (
            f" Intervals ({how}, 95%) are over {waves.over} alone, and are not corrected for the "
            "number of times or channels."
        )
    return text


def sheets(waves: Waves) -> list[Sheet]:
    """At the chosen channels: the period's means, the waves, and each participant's means."""
    request, times = waves.request, waves.request.frame.times_ms.tolist()
    count = "participants" if waves.over == "participants" else "trials_or_averages"
    columns, unit = ("mean", "interval_low", "interval_high", count, "unit"), request.unit
    means = [
        [name, own.mean[0], (own.mean - own.margin)[0], (own.mean + own.margin)[0], own.size, unit]
        for name, own in waves.estimates(in_period=True).items()
    ]
    courses = [
        [name, time, mean, mean - margin, mean + margin, own.size, unit]
        for name, own in waves.estimates().items()
        for time, mean, margin in zip(times, own.mean.tolist(), own.margin.tolist(), strict=True)
    ]
    each = waves.averages.each[:, :, waves.rows][..., request.samples()].mean((2, 3), float)
    people = [
        [waves.participants[at], waves.names[wave], int(trials), float(each[at, wave]), unit]
        for (at, wave), trials in np.ndenumerate(waves.averages.counts)
        if trials
    ]
    return [
        Sheet("means", ("wave", *columns), means, len(means)),
        Sheet("waves", ("wave", "time_ms", *columns), courses),
        Sheet(
            "participants", ("participant", "wave", "trials_or_averages", "mean", "unit"), people
        ),
    ]
