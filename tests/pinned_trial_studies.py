"""The studies of single trials and of words whose results are pinned, a function for each family.

Their noise comes from RandomState, whose stream NumPy never changes.
"""

import json

import mne
import numpy as np
import pandas as pd
from pinned_studies import PEOPLE, live, stored
from response_making import LAGS, story_study

from syntrace.analysis import api
from syntrace.analysis.analyses.catalogue import StudyFolder
from syntrace.analysis.stimuli.people_data import People

BACK = ["P3", "Pz", "P4"]
SUBJECTS = (
    *("The boy near the trees", "The girl behind the windows", "The man beside the cars"),
    *("The woman near the tables", "The farmer behind the chairs", "The doctor beside the trucks"),
)


def _items(count):
    random = np.random.RandomState(0)
    x, noise, length = random.standard_normal((3, count)).round(3)
    columns = {"id": [f"i{n}" for n in range(count)], "x": x, "rough": (x + noise).round(3)}
    return pd.DataFrame(columns | {"length": length, "condition": ["even", "odd"] * (count // 2)})


def _study(folder):
    study = api.Study(folder / "study", create=True)
    study.change(group={"permutations": 256}, item_test={"shuffles": 200})
    return study


def signals(folder):
    """At the back from 20 to 60 ms, the slope of x is -2 µV, and odd adds 3 µV."""
    study, items = _study(folder), _items(16)
    montage = mne.channels.make_standard_montage("biosemi16")
    info = mne.create_info(montage.ch_names, 50, "eeg").set_montage(montage)
    planted = np.outer(np.isin(info.ch_names, BACK), [0, 0, 0, 1, 1, 1, 0])
    effects = np.multiply.outer((3 * (items.condition == "odd") - 2 * items.x).to_numpy(), planted)
    for seed, name in enumerate([*PEOPLE, "p6", "p7"], 1):
        data = 1e-6 * (effects + np.random.RandomState(seed).standard_normal(effects.shape))
        epochs = mne.EpochsArray(data, info, tmin=-0.04, metadata=items, verbose="error")
        epochs.save(path := folder / f"{name}-epo.fif", verbose="error")
        study.add_recording(name, path, space="sensors")
    contrast = {"predictors": ["condition"], "levels": {"condition": ["odd", "even"]}}
    window = {"places": BACK, "start_ms": 20, "end_ms": 60, "baseline_ms": [-40, 0]}
    study.change(
        regressions=[{"predictors": ["x"], "controls": ["condition"]}],
        windows=[contrast | window | {"controls": ["x"]}],
        erp={"by": "condition", "period_ms": [20, 60], "channels": BACK, "sort_by": "x"},
    )
    study.run(threads=1)
    yield from stored(study, "regression", "window test")
    yield live(study, "erps")
    yield live(study, "single trials")


def amplitudes(folder):
    """One value a trial, whose slope of x is about -2 µV. Rough is x with noise."""
    study, items, random = _study(folder), _items(24), np.random.RandomState(1)
    of_items = items.length + random.standard_normal(len(items)) / 2
    rows = pd.concat(
        items.assign(who=f"p{n}", n400=slope * items.x + of_items + random.standard_normal(24))
        for n, slope in enumerate(random.normal(-2, 0.5, 10))
    )
    rows.round(3).to_csv(path := folder / "trials.csv", index=False)
    study.add_trial_table(path, participant_column="who", value_column="n400", unit="µV")
    model = {"predictors": ["x"], "controls": ["length"]}
    study.change(
        regressions=[model],
        windows=[model],
        model_comparisons=[model | {"predictors": ["x", "rough"]}],
    )
    study.run(threads=1)
    yield from stored(study, "regression", "window test")
    yield live(study, "language models")
    plan = {"slope": -0.5, "fewest": 6, "most": 10, "step": 4, "studies": 20}
    study.change(regression_power=study.result("window test")["spreads"] | plan)
    study.run("regression power", threads=1)
    yield from stored(study, "regression power")


def responses(folder):
    """At Cz and Pz, x has a kernel of -2 µV at 200 ms."""
    study = story_study(folder)
    study.change(responses=[{"predictors": ["x"], "controls": ["copy"], **LAGS}])
    study.run(threads=1)
    yield from stored(study, "response function")


def agreement_suite(path):
    def condition(name, *texts):
        regions = [{"region_number": at, "content": text} for at, text in enumerate(texts, 1)]
        return {"condition_name": name, "regions": regions}

    items = [
        {
            "item_number": number,
            "conditions": [
                condition(name, subject, verb, "the friend")
                for name, verb in (("right", "greets"), ("wrong", "greet"))
            ],
        }
        for number, subject in enumerate(SUBJECTS, 1)
    ]
    suite = {
        "meta": {"name": "number", "metric": "sum"},
        "region_meta": {"1": "Subject", "2": "Verb", "3": "Object"},
        "predictions": [{"type": "formula", "formula": "(2;%wrong%) > (2;%right%)"}],
        "items": items,
    }
    path.write_text(json.dumps(suite))
    return path


def _with_reading_times(study, folder):
    """Only the window can add people's data, so these are given as a study saves them."""
    rows = [
        {"labels": [name], "place": "6", "value": 300 + 40 * (n % 2) + n * n % 17}
        for n, name in enumerate([*study.stimuli().index, "gone"])
    ]
    matching = {"value": "RT", "keys": [{"theirs": "id", "ours": "id"}], "place": "position"}
    line = json.dumps({"name": "RT", "file": "times.csv", "matching": matching, "rows": rows})
    study.save()
    home = StudyFolder(folder / "study")
    home.save(home.load().edited(people=People.from_text(line, "people")))
    return api.Study(folder / "study")


def surprisal(folder):
    """The bundled LSTM, on verbs that agree with their subjects or do not."""
    study = api.Study(folder / "study", create=True)
    study.change(suites=[agreement_suite(folder / "suite.json")], word_models=["lstm"])
    study.change(surprisal_curves={"after": 0})  # later words differ by little more than rounding
    study.run("word scores", threads=1)
    study = _with_reading_times(study, folder)
    yield live(study, "sentence words", texts=["The boy greets us.", "The boy greet us."])
    for name in ("word conditions", "people", "suite", "long table"):
        yield live(study, name)
    yield from _lesion_of_surprisal(study, folder)


def _lesion_of_surprisal(study, folder):
    """One value for each word, which falls with the LSTM's surprisal."""
    words, random = study.result("words")["words"].dropna(), np.random.RandomState(2)
    rows = pd.concat(
        words[["id", "position"]].assign(
            who=name, n400=random.standard_normal(len(words)) - words["Surprisal (LSTM)"]
        )
        for name in PEOPLE
    )
    rows.round(2).to_csv(path := folder / "words.csv", index=False)
    columns = {"participant_column": "who", "value_column": "n400", "position_column": "position"}
    study.add_trial_table(path, id_column="id", unit="µV", **columns)
    asked = {"units": list(range(70, 90)), "of": "surprisal", "controls": ["Length"], "random": 3}
    study.change(lesions=[asked])
    study.run("lesion", threads=1)
    yield from stored(study, "lesioned surprisal", "lesion")


def encoding(folder):
    """The bundled LSTM. At the back and late, the response follows each word's third letter."""
    study, random = _study(folder), np.random.RandomState(2)
    sentences = [f"{subject} greets us" for subject in SUBJECTS]
    study.change(stimuli=pd.DataFrame({"id": [*"abcdef"], "sentence": sentences}))
    words = pd.DataFrame({"id": np.repeat([*"abcdef"], 7), "word_pos": [*range(1, 8)] * 6})
    letters = np.array([ord(word.ljust(3)[2]) for text in sentences for word in text.split()])
    info = mne.create_info(["Fz", *BACK], 20, "eeg").set_montage("biosemi16")
    effects = np.multiply.outer(np.tile(letters / 10, 2), np.outer([0, 1, 1, 1], [0, 1]))
    for name in PEOPLE[:3]:
        data, twice = effects + random.standard_normal(effects.shape), pd.concat([words] * 2)
        epochs = mne.EpochsArray(1e-6 * data, info, metadata=twice, verbose="error")
        epochs.save(path := folder / f"{name}-epo.fif", verbose="error")
        study.add_recording(name, path, space="sensors")
    model = {"model": "lstm", "controls": ["Position"], "components": 4, "folds": 3}
    study.change(
        encodings=[model | {"last_layer": 1}],
        encoding_lesions=[model | {"units": [*range(1, 30)], "random": 2}],
        group={"vertex_p": 0.3},
    )
    study.run(threads=1)
    yield from stored(study, "encoding", "encoding lesion")


FAMILIES = responses, signals, amplitudes, surprisal, encoding
