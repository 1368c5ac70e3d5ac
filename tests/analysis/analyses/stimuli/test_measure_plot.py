import numpy as np

from syntrace.analysis.analyses.stimuli.plots import measure_plot
from syntrace.analysis.plots.items import ItemMarks
from syntrace.analysis.stimuli.conditions import conditions_of


def test_a_wide_measure_is_a_map_by_condition_centred_on_its_medians():
    values = np.arange(3.0)[:, None] + np.arange(40)
    items = ItemMarks(["a", "b", "c"], conditions_of(["Hi", "Lo", "Hi"]))
    [heat] = measure_plot("Layer", values, items).parts
    assert heat.down.labels == ["a", "c", "b"]
    assert (heat.values.T == [-1, 1, 0]).all()
