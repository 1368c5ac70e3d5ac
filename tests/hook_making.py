"""What lesions and measures of transformers are set against."""

import re
from contextlib import ExitStack, contextmanager
from itertools import chain

import numpy as np
import pandas as pd
import torch
from circuit_making import circuit_items, wired_model

from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.analyses.words.scoring import score_texts
from syntrace.analysis.analyses.words.settings import WordModel, WordSettings
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.recordings.choices import TableLayout
from syntrace.analysis.recordings.recording import Recording
from syntrace.analysis.recordings.trial_tables import participants_of
from syntrace.analysis.stimuli.items import Item, ItemTable

# For each family: its layers, and in a layer what takes in the heads and what the neurons.
_SITES = {
    "gpt2": ("transformer.h", "attn.c_proj", "mlp.c_proj"),
    "gpt_neox": ("gpt_neox.layers", "attention.dense", "mlp.dense_4h_to_h"),
    "llama": ("model.layers", "self_attn.o_proj", "mlp.down_proj"),
    "bert": ("bert.encoder.layer", "attention.output.dense", "output.dense"),
}


class Hooked:
    """A `word_making.Plain`'s units by their labels, through plain hooks, a text at a time."""

    def __init__(self, plain):
        self.plain, self._config = plain, plain.model.config

    def states(self, text, layer=0, label=None, marks=False):
        """(pieces, columns) of a layer or a unit. With a `layer`, only the last word's."""
        words, seen = self.plain.pieces(text), []
        ids = [0, *chain(*words), *([2] if self._config.model_type == "bert" else [])]
        with ExitStack() as hooks:
            if label:
                module, columns = self._place(label)
                hooks.enter_context(
                    module.register_forward_pre_hook(lambda _, x: seen.append(x[0]))
                )
            found = self.plain.model(torch.tensor([ids]), output_hidden_states=True).hidden_states
        states = seen[0][0][:, columns(seen[0])] if label else found[layer][0]
        if marks:
            return states.numpy()
        stop = 1 + sum(map(len, words))
        return states[stop - len(words[-1]) if layer else 1 : stop].numpy()

    @contextmanager
    def without(self, labels, mean_over):
        """Zero, if `mean_over` has no texts."""
        end = -1 if self._config.model_type == "bert" else None
        parts = slice(1), slice(1, end), *([slice(end, None)] if end else [])  # each has its mean
        seen = [[self.states(text, label=own, marks=True) for text in mean_over] for own in labels]
        means = [
            [np.vstack([each[part] for each in own] or [0]).mean(axis=0) for part in parts]
            for own in seen
        ]
        with ExitStack() as hooks:
            for label, mean in zip(labels, means, strict=True):
                module, columns = self._place(label)

                def replace(_, given, columns=columns, mean=mean):
                    for part, own in zip(parts, mean, strict=True):
                        given[0][:, part, columns(given[0])] = torch.tensor(own).float()

                hooks.enter_context(module.register_forward_pre_hook(replace))
            yield

    def _place(self, label):
        layer, mark, index = re.fullmatch(r"L(\d+)(\D+)(\d*)", label).groups()
        layers, heads, neurons = _SITES[self._config.model_type]
        path = f"{layers}.{int(layer) - 1}.{heads if mark in ('H', 'attn') else neurons}"

        def columns(values):
            size = values.shape[-1] // self._config.num_attention_heads if mark == "H" else 1
            return slice((int(index) - 1) * size, int(index) * size) if index else slice(None)

        return self.plain.model.get_submodule(path), columns


def wired_study(folder):
    """One value for each word of 8 people, which follows the wired model's surprisal.

    Half of the verbs disagree with their subjects, which only the wired head can tell.
    """
    model = WordModel(folder=wired_model(folder / "wired"))
    items = circuit_items()[:48]
    texts = [
        " ".join((*i.context, i.wrong if n // 4 % 2 else i.correct)) for n, i in enumerate(items)
    ]
    scores = score_texts(model, texts, WordSettings(), 1, Progress())
    words = pd.DataFrame(
        {"id": f"s{n:02}", "at": at + 1, "word": word, "surprisal": own.surprisal[at]}
        for n, own in enumerate(scores)
        for at, word in enumerate(own.words)
    )
    random = np.random.default_rng(0)
    words["drift"] = random.normal(size=len(words)).round(3)
    rows = pd.concat(words.assign(who=f"p{n}") for n in range(8)).iloc[3:]
    noise = random.normal(size=len(rows))
    rows["n400"] = (rows.drift - 2 * rows.surprisal / rows.surprisal.std() + noise).round(3)
    rows.drop(columns="surprisal").to_csv(path := folder / "trials.csv", index=False)
    layout = TableLayout(participant_column="who", value_columns=("n400",), unit="µV")
    file = Recording(participant="", path=path, table=layout, id_column="id", position_column="at")
    study = Study(
        items=ItemTable(tuple(Item(f"s{n:02}", sentence=text) for n, text in enumerate(texts))),
        recordings=tuple(participants_of([file], Progress())),
        word_models=(model,),
        group={"permutations": 256},
        item_test={"shuffles": 200},
    )
    return study, rows
