import pytest
from brain_making import sensor_study

from syntrace.analysis.analyses.catalogue import StudyFolder
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.effects.cluster_plot import cluster_plot, cluster_sums, leading_plot
from syntrace.analysis.effects.course_plots import effect_at_place
from syntrace.analysis.effects.pair import pair_of, pair_plot
from syntrace.analysis.effects.results import load_effect
from syntrace.analysis.plots.cortex.layout import Camera
from syntrace.analysis.plots.marks import Rule
from syntrace.analysis.study.runner import RunLog, run_study
from syntrace.analysis.study.status import study_status


def test_no_figure_of_one_time_point_has_a_time_axis(tmp_path):
    folder, study = StudyFolder(tmp_path), sensor_study(tmp_path)
    one_time = {"radius_mm": 50.0, "start_ms": 50.0, "end_ms": 50.0}
    study = study.edited(searchlight=study.searchlight.model_copy(update=one_time))
    run_study(folder, study, 1, Progress(), RunLog())
    results = load_effect(folder.results, study_status(folder, study, Progress()), "size")
    row = results.space.channels.index("T7")
    figure = cluster_plot(cluster_sums(results, [1], ()), [])
    place = effect_at_place(results, row, "T7", as_t=False)
    pair = pair_plot(pair_of([results, results]), Camera())
    leading = leading_plot(results)
    assert not leading.all_axes
    assert (leading.maps[0].overlay.marked == figure.maps[0].overlay.marked).all()
    for plot in (figure, place, pair):
        [axes] = plot.all_axes
        assert not axes.x_name
        assert not any(isinstance(mark, Rule) and mark.axis == "x" for mark in axes.drawn)
    [bars] = figure.all_axes
    t = dict(zip(bars.words, bars.marks[0].y, strict=True))
    assert t["T7"] == pytest.approx(results.tested.values[row, 0])
    assert (figure.maps[0].overlay.marked == (results.tested.labels[:, 0] == 1)).all()
    people, mean, flag = place.all_axes[0].marks
    assert people.y.tolist() == [results.fits[name].values[row, 0] for name in people.labels]
    assert (flag.x, flag.y) == (mean.x, pytest.approx(people.y.mean()))
