"""Inputs on which neighbouring tools have gone wrong, from the file to the number."""

import numpy as np
import pytest
from bert_making import conllu
from making import (
    CENTRE,
    IDS,
    SIZES,
    TINY_BERT,
    command,
    patch_of,
    planted,
    reference_fit,
    write_items,
    write_trials,
)

from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.analyses.measures.depth import DepthMeasure
from syntrace.analysis.analyses.measures.tasks import depth_request
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.transformer.encoder import Encoder
from syntrace.analysis.models.transformer.hub import fetch_model
from syntrace.analysis.models.transformer.treebank import read_treebank
from syntrace.analysis.spaces.maps import read_stc
from syntrace.analysis.stimuli.items import Item, ItemTable


def test_lookalike_ids_stay_apart_and_each_participant_lacks_their_own(tmp_path, capsys):
    ids = np.array(["001", "1", "1.0", *IDS[3:]])
    heard = {"a": np.arange(1, 12), "b": np.r_[0, 1, 3:11]}
    for seed, (name, kept) in enumerate(heard.items()):
        write_trials(tmp_path / name, planted(seed)[kept], ids[kept])
    flags = ["--items", write_items(tmp_path / "items.tsv", ids), "--measure", "size"]
    flags += ["--radius-mm", 20, "--radius-ms", 10, "--noise", "none", "--out", tmp_path / "out"]
    assert command("rsa", tmp_path / "a", tmp_path / "b", *flags) == 0
    errors = capsys.readouterr().err
    for seed, (name, kept) in enumerate(heard.items()):
        assert f"size: {len(kept)} items" in errors
        expected = reference_fit(
            planted(seed)[kept], patch_of(CENTRE, 20), slice(4, 7), SIZES[kept]
        )
        fits = read_stc(tmp_path / "out" / name / "size-lh.stc").values
        assert fits[CENTRE, 4] == pytest.approx(expected, abs=1e-6)


def test_each_syntactic_word_of_a_treebank_gets_one_vector(tmp_path):
    lines = [("1-2", "du", "_"), (1, "de", 3), (2, "le", 3), (3, "café", 0), ("3.1", "est", "_")]
    (tmp_path / "t.conllu").write_text(conllu(*lines, (4, "\u200b", 3), (5, ".", 3)), "utf-8")
    [sentence] = read_treebank(tmp_path / "t.conllu")
    [(_, vectors)] = Encoder(fetch_model(TINY_BERT, Progress())).encode(
        [sentence.words], Progress()
    )
    assert vectors.shape[1] == len(sentence.depths) == 5
    assert np.isfinite(vectors).all()
    assert len(np.unique(vectors[-1], axis=0)) == 5


def test_a_layer_with_no_probe_is_refused_by_name(tmp_path):
    study = Study(items=ItemTable((Item("a", sentence="Dogs ran", roles={"SN": 0, "V1": 1}),)))
    with pytest.raises(InputError, match=f"{study.model} has layers 0 to .*, so none is 30"):
        depth_request(study, DepthMeasure(layer=30, kind="word", word="SN", heard="V1"), tmp_path)
