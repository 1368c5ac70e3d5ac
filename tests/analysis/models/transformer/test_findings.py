"""Where the default model revises V1, in layers 14 to 18."""

from dataclasses import replace

import numpy as np

from syntrace import resources
from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.io.tables import read_table
from syntrace.analysis.stimuli.english import AUXILIARIES
from syntrace.analysis.stimuli.filters import RowFilter
from syntrace.analysis.stimuli.importing import RolePosition, build_items, suggest_choices
from syntrace.analysis.stimuli.items import ItemTable


def share_deeper(items, later, cache):
    """Of the items in which V1 is deeper at that role than just before MV."""
    stops = [("MV", 1), (later, 0)]
    table = Study().bert_source.table(items.items, stops, cache, 2, Progress())
    before, after = (table.of_roles(["V1"], *stop)[14:19].mean(axis=0) for stop in stops)
    return np.mean(after > before)


def test_an_auxiliary_at_mv_deepens_v1_in_the_example(tmp_path):
    """A full verb does not, until later words come: see the manual."""
    text = (resources.FOLDER / "example-stimuli.tsv").read_text("utf-8")
    every = ItemTable.from_tsv(text, "example").items
    items = ItemTable(tuple(item for item in every if item.words[item.roles["MV"]] in AUXILIARIES))
    assert len(items.items) == 40
    assert share_deeper(items, "MV", tmp_path) >= 0.8


def test_v1_has_deepened_by_the_end_of_the_published_reduced_relatives(shared_data, tmp_path):
    source = read_table(shared_data / "garden-path" / "items_ClassicGP.csv")
    choices = replace(
        suggest_choices(source),
        sentence="ambiguous",
        filters=(RowFilter("condition", "is", "MVRR_UAMB"),),
        positions=(
            RolePosition("MV", "disambPositionAmb", 0),
            RolePosition("V1", "disambPositionAmb", -3),
        ),
    )
    items, _ = build_items(source, choices)
    assert len(items.items) == 24
    assert share_deeper(items, "END", tmp_path) >= 0.8
