import numpy as np
import pytest
from lstm_making import (
    NUMBER_UNIT,
    RECENT_UNIT,
    WARM_UP,
    nounpp_items,
    wired_network,
)
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.decoding import (
    PENALTY,
    across_time,
    each_unit_across_time,
    number_selectivity,
)
from syntrace.analysis.models.language_model import Unit, UnitActivity
from syntrace.analysis.models.lstm.model import Lstm
from syntrace.analysis.stats.fitting import deal_folds

INCONGRUENT = [item for item in nounpp_items() if item.subject_number != item.other_number]
PLURAL = np.array([item.subject_number == "plural" for item in INCONGRUENT])


def made(values, copies=1):
    sentences = tuple((str(n),) * values.shape[1] for n in range(len(values))) * copies
    values = np.tile(values.astype(np.float32), (copies, 1, 1))
    units = [Unit("unit", 1, n, str(n), n) for n in range(1, values.shape[2] + 1)]
    return UnitActivity(sentences, units, values)


@pytest.mark.parametrize("signal", ["cell", "hidden"])
def test_only_the_wired_unit_keeps_the_number(signal):
    model = Lstm(wired_network(), WARM_UP)
    activity = model.activity([i.context for i in INCONGRUENT], model.units, signal, Progress())
    alone = each_unit_across_time(activity, PLURAL, Progress())
    assert np.flatnonzero(alone[:, 1, 1:].min(axis=1) > 0.9).tolist() == [NUMBER_UNIT - 1]
    assert alone[RECENT_UNIT - 1, 1, 4] == 0  # it has gone over to the other noun
    assert (alone[:, 0] == 0.5).all()  # "The" tells nothing
    others = [unit for unit in activity.units if unit.number != NUMBER_UNIT]
    assert across_time(activity, PLURAL, 1, Progress(), others)[1, 4] < 0.1
    assert across_time(activity, PLURAL, 1, Progress()).diagonal().tolist() == [0.5, 1, 1, 1, 1]
    assert np.argmax(np.abs(number_selectivity(activity, PLURAL))) == NUMBER_UNIT - 1


@pytest.mark.parametrize("units", [4, 70])
def test_auc_equals_scikit_learn(units):
    labels = np.arange(60) % 3 == 0
    values = np.random.default_rng(0).normal(size=(60, 2, units)) + 0.3 * labels[:, None, None]
    values[:, :, 0] = 0.25
    noisy = made(values * np.arange(1, units + 1))
    values, fold_of = noisy.values.astype(float), deal_folds(np.arange(60), 5, 0, labels)
    expected = np.zeros((2, 2))
    for fold, trained, tested in np.ndindex(5, 2, 2):
        held = fold_of == fold
        model = make_pipeline(StandardScaler(), RidgeClassifier(PENALTY * (~held).sum()))
        model.fit(values[~held, trained], labels[~held])
        scores = model.decision_function(values[held, tested])
        expected[trained, tested] += roc_auc_score(labels[held], scores) / 5
    np.testing.assert_allclose(across_time(noisy, labels, 2, Progress()), expected)
    alone = each_unit_across_time(noisy, labels, Progress())
    for unit in (1, 2, 3):
        np.testing.assert_allclose(
            alone[unit - 1], across_time(noisy, labels, 1, Progress(), [noisy.units[unit - 1]])
        )


def test_repeated_sentences_do_not_make_noise_decodable():
    noise = made(np.random.default_rng(1).normal(size=(200, 2, 150)), copies=4)
    assert np.abs(across_time(noise, np.arange(800) % 2 == 0, 1, Progress()) - 0.5).max() < 0.15
    with pytest.raises(InputError, match="200 singular and 0 plural"):
        across_time(noise, np.zeros(800, bool), 1, Progress())
