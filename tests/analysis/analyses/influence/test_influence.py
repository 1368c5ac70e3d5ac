"""Directed influence as a task of a study."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from brain_making import CORE
from influence_making import LAG, influence_study
from making import command

from syntrace.analysis.analyses.catalogue import StudyFolder
from syntrace.analysis.analyses.influence.factor_maps import thumbnails
from syntrace.analysis.analyses.influence.settings import InfluenceSettings
from syntrace.analysis.analyses.influence.step import INFLUENCE, Influence
from syntrace.analysis.analyses.influence.tasks import why_no_influence
from syntrace.analysis.core.errors import Cancelled, InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.spaces.sensors import Sensor, sensor_layout
from syntrace.analysis.study.runner import RunLog, run_study
from syntrace.analysis.study.status import study_status


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = StudyFolder(tmp_path_factory.mktemp("finished"))
    folder.save(influence_study(folder.path).edited(wanted=(INFLUENCE.name,)))
    run_study(folder, folder.load(), 1, Progress(), RunLog())
    return folder.path


@pytest.fixture
def folder(finished, tmp_path):
    return StudyFolder(shutil.copytree(finished, tmp_path / "copy"))


def statuses(folder, **changes):
    standing = study_status(folder, folder.load().edited(**changes), Progress())
    return {task: standing.status[task] for task in standing.tasks(INFLUENCE.name, "")}


def computed(request, progress=None, **settings):
    settings = InfluenceSettings(**{"surrogates": 200, "starts": 1} | settings)
    [result] = INFLUENCE.run(settings, [request], 1, progress or Progress())
    return result


def test_the_planted_direction_is_found_between_the_planted_places(folder, capsys):
    [task] = statuses(folder)
    result = folder.results.read(task.key, Influence)
    best = result.links("calibrated")[0]
    assert result.owners[[best.sender, best.receiver]].tolist() == [0, 1]
    # Means, since a patch at the border of the two places holds both and may be the peak.
    sender, receiver = result.maps[[best.sender, best.receiver]]
    assert sender[CORE].mean() > sender[~CORE].mean()
    assert receiver[CORE].mean() < receiver[~CORE].mean()
    assert result.under("calibrated").order >= LAG
    assert not result.between("calibrated")[1, 0]
    assert np.bincount(result.owners).tolist() == result.counts[result.errors.argmin(1)].tolist()

    command("run", folder.path)
    assert f"A: size; B: weight\n  {result.verdict('calibrated')}" in capsys.readouterr().out


def test_swapping_the_effects_turns_the_links_round(folder):
    [(task, status)] = statuses(folder, pair=(("weight", ""), ("size", ""))).items()
    assert (status.state, status.reason) == ("stale", "the choice of effects changed")
    links = computed(task.request(), choice="fixed", count=1).between("calibrated")
    assert links.tolist() == [[0, 0], [1, 0]]


def test_it_waits_for_two_significant_effects(folder, capsys):
    study = folder.load()
    study = study.edited(group=study.group.model_copy(update={"cluster_p": 0.001}))
    folder.save(study)
    assert command("run", folder.path) == 0
    assert "size has no significant cluster" in capsys.readouterr().out
    [status] = statuses(folder).values()
    assert (status.state, status.reason[:44]) == (
        "cannot run",
        "Directed influence is between two effects, a",
    )
    with pytest.raises(InputError, match="size has no significant cluster"):
        run_study(folder, study, 1, Progress(), RunLog(), INFLUENCE.name)


def test_it_is_stale_after_the_fits_or_their_verdicts_change(folder):
    study = folder.load()
    [status] = statuses(folder, group=study.group.model_copy(update={"seed": 1})).values()
    assert (status.state, status.reason) == ("stale", "the seed changed")
    [status] = statuses(folder, recordings=study.recordings[1:]).values()
    assert status.state == "stale"


def test_participants_join_by_name(folder):
    [task] = statuses(folder)
    request = task.request()
    turned = request.effects | {"weight": dict(reversed([*request.effects["weight"].items()]))}
    one, other = (
        computed(each, choice="fixed", count=1)
        for each in (request, replace(request, effects=turned))
    )
    np.testing.assert_array_equal(one.causality, other.causality)


def test_the_published_search_stops_where_the_observations_do(folder):
    [task] = statuses(folder)
    result = computed(task.request(), choice="published search")
    # 7 participants x 39 observations leave 10 for each of 27 coefficients, and no more.
    assert result.counts.tolist() == list(range(2, 14))
    assert "at most 13 factors" in result.notes[0]
    [status] = statuses(folder, influence=InfluenceSettings(choice="fixed", count=14)).values()
    assert status.state == "cannot run"
    assert "too few for 14 factors" in status.reason


def test_a_pair_that_allows_none_gets_a_reason_and_no_task(folder):
    study = folder.load()
    again = [each.model_copy(update={"epoch": "MV"}) for each in study.recordings]
    for changes, reason in (
        ({"recordings": study.recordings[:3]}, "at least 4 participants"),
        ({"tested": ("size",)}, "two measures"),
        ({"recordings": (*study.recordings, *again), "tested": ("size",)}, "different clocks"),
    ):
        assert reason in why_no_influence(study.edited(**changes))
        assert not statuses(folder, **changes)


def test_twins_are_refused_and_cancel_is_heard(folder):
    [task] = statuses(folder)
    request = task.request()
    twins = replace(request, effects=dict.fromkeys("ab", request.effects["size"]))
    with pytest.raises(InputError, match="measures that differ"):
        computed(twins, choice="fixed")
    with pytest.raises(Cancelled):
        computed(request, Progress(lambda bar: bar.cancel()))


def test_a_factor_of_sensors_is_drawn_on_the_scalp():
    places = [(-70, 0, 50), (70, 0, 50), (0, 70, 50), (0, -70, 50), (0, 0, 86), (50, 50, 49)]
    layout = sensor_layout(Sensor(f"E{n}", *place) for n, place in enumerate(places))
    weights = np.array([[name == "E0" for name in layout.channels]], float)
    [pictures] = thumbnails(layout, np.arange(6), weights, Progress())
    left, right = np.array_split(np.ptp(pictures["Scalp from above"], axis=-1) > 40, 2, axis=1)
    assert left.any()
    assert not right.any()
