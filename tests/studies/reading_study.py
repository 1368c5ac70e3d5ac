"""The saved study of words: a suite, reading times, a trial table and a transformer's units."""

import json

import numpy as np
import pandas as pd
from circuit_making import circuit_items
from pinned_trial_studies import agreement_suite
from study_parts import PEOPLE, edited, figure, finish, new_study
from word_making import saved_model, tokenizer_of

from syntrace.analysis.stimuli.people_data import People
from syntrace.analysis.stimuli.sets import AgreementSet
from syntrace.analysis.study.address import Address

SCRIPTED = tuple(map(Address, ("suite", "people", "language models", "patching")))


def _reading_times(ids):
    rows = [
        {"labels": [name], "place": "6", "value": 300 + n * n % 17} for n, name in enumerate(ids)
    ]
    matching = {"value": "RT", "keys": [{"theirs": "id", "ours": "id"}], "place": "position"}
    line = json.dumps({"name": "RT", "file": "times.csv", "matching": matching, "rows": rows})
    return People.from_text(line, "people")


def _add_trials(study, ids, path):
    random = np.random.RandomState(0)
    rows = [
        (name, item, position, round(random.normal(), 1))
        for name in (*PEOPLE, "p4")
        for item in ids
        for position in (2, 5, 6)
    ]
    pd.DataFrame(rows, columns=["who", "id", "position", "n400"]).to_csv(path, index=False)
    columns = {"participant_column": "who", "value_column": "n400", "position_column": "position"}
    study.add_trial_table(path, id_column="id", first_position=1, unit="µV", **columns)


def make(place):
    study, data = new_study(place, "Model-written sentences, simulated trials and a random model.")
    items = circuit_items()[:24]
    texts = [" ".join((*item.context, item.correct)) for item in items]
    sizes = {"hidden_size": 4, "n_inner": 2, "n_positions": 64}
    tokenizer = tokenizer_of("bytes", texts)
    saved_model(data / "tiny", tokenizer, vocab_size=len(tokenizer), **sizes)
    tiny = {"folder": data / "tiny", "label": "Tiny"}
    patched = {"model": "Tiny", "condition": ""}
    study.change(suites=[agreement_suite(data / "suite.json")])
    ids = list(study.stimuli().index)
    study.set_column("rating", dict(zip(ids, [999, *range(1, len(ids))], strict=True)))
    study = edited(
        study, place, lambda _: {"people": _reading_times(ids), "agreement": AgreementSet(items)}
    )
    study.change(balance={"measures": ["rating"]}, real_values={"rating": [999]}, lists={"seed": 1})
    study.pick_subset(5)
    study.change(fillers=["filler"])
    study = edited(study, place, lambda _: {"exported_lists": "0" * 20})
    _add_trials(study, ids, data / "trials.csv")
    study.change(
        model="google-bert/bert-base-cased",
        excluded=["p4"],
        column_kinds={"rating (item)": "number"},
        sheet_measures=["Length"],
        word_models=["lstm", tiny],
        word_settings={"parse_depth": True},
        word_activity=[{"model": tiny, "units": ["L1N1"]}],
        surprisal_unit="nats",
        surprisal_curves={"after": 0},
        surprisal_scatter={"data": "RT"},
        model_comparisons=[{"predictors": ["Surprisal (LSTM)", "Surprisal (Tiny)"]}],
        regression_power={"fewest": 6, "most": 10, "step": 4, "studies": 20},
        transformer={"model": tiny, "ablated": ["L2H1"], "pinned": ["L1N1"], "screen": {"best": 1}}
        | {"curve": {"most": 1}, "random_groups": {"groups": 2}, "patching": {"pairs": 4}},
        wanted=[
            *("head sweep", "neuron screen", "transformer cumulative"),
            *("transformer random groups", "patching", "regression power"),
        ],
        figures=[figure({"kind": "regression power"}, {"kind": "patching", "options": patched})],
    )
    finish(study, place, SCRIPTED)
    edited(study, place, lambda _: _without_results(tiny))


def _without_results(tiny):
    lesion = {"model": tiny, "units": ["L1H1"], "ablation": "zero"}
    return {
        "lesions": [lesion | {"of": "surprisal"}],
        "encoding_lesions": [lesion],
        "word_measures": [
            {"source": "transformer", "model": tiny, "layer": 1},
            {"source": "words", "column": "Length"},
            {"source": "tree", "layer": 2},
        ],
    }
