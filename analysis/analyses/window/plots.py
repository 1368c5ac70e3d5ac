"""A window's test with each participant, and the slopes of several models."""

import numpy as np

from syntrace.analysis.analyses.regression.plots import add_people, add_response
from syntrace.analysis.analyses.window.results import Compared, WindowResult
from syntrace.analysis.plots.colours import GREY, INK, nth_colour
from syntrace.analysis.plots.description import Plot

_WIDTH = 0.6  # of one model's marks


def window_plot(result: WindowResult) -> Plot:
    plot, found = Plot(result.key.heading, result.note, height=3.0), result.found
    add_people(plot.axes("", found.label, at=(0, 0)), found, 0)
    add_response(plot.axes("", found.base_quantity, at=(0, 1)), found, 0)
    return plot.known_as("window test", **result.key._asdict())


def models_plot(compared: Compared) -> Plot:
    asked, models, tests = compared.asked, compared.models, compared.tests
    units = " or ".join(dict.fromkeys(each.found.unit for each in tests.values()))
    plot = Plot(asked.placed("What each model explains"), compared.note, height=3.2)
    axes = plot.axes("", f"Slope with 95% CI ({units})", words=models)
    offsets = np.linspace(-_WIDTH / 2, _WIDTH / 2, len(models))
    for at, other in enumerate(["", *models]):
        title, colour = (f"Beyond {other}", nth_colour(at - 1)) if other else ("Alone", INK)
        own = [(n, tests[name, other]) for n, name in enumerate(models) if name != other]
        for holds in (True, False):
            some = [(n, test.found) for n, test in own if test.holds == holds]
            x = [n + offsets[at - (at > n)] for n, _ in some]
            y = np.array([found.estimates.item() for _, found in some])
            margin = np.array([found.margin.item() for _, found in some])
            if some:
                name = title if holds else f"{title}, not significant"
                axes.points(name, x, y, colour, errors=(y - margin, y + margin), hollow=not holds)
    axes.rule(y=0, colour=GREY)
    return plot.known_as("language models", name=asked.name, epoch=asked.epoch)
