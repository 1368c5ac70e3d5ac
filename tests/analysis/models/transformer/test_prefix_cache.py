from dataclasses import replace

import numpy as np
import pytest
from bert_making import ITEMS, ROLES
from making import BASE_BERT

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.transformer.depth_table import every_stop
from syntrace.analysis.models.transformer.depths import DepthReader
from syntrace.analysis.models.transformer.source import BertSource

SOURCE = BertSource(BASE_BERT)


def read(items, cache):
    return SOURCE.table(items, every_stop(ROLES), cache, 2, Progress())


@pytest.fixture
def encoded(monkeypatch):
    """What BERT is given, by a reader that remembers nothing between uses."""
    shared, given = SOURCE.reader(Progress()), []
    encode = shared.encoder.encode

    def spy(sentences, *more):
        given.extend(map(" ".join, sentences))
        return encode(sentences, *more)

    monkeypatch.setattr(shared.encoder, "encode", spy)
    monkeypatch.setattr(
        BertSource, "reader", lambda *_: DepthReader(shared.encoder, shared.probes, "")
    )
    return given


def test_batched_and_cached_depths_equal_one_prefix_at_a_time(tmp_path, encoded):
    read(ITEMS[:4], tmp_path)
    assert len(encoded) == len(set(encoded)) == 1 + 2 + 4 * 5
    cached = read(ITEMS[:4], tmp_path)
    assert len(encoded) == 23
    for words, depths in cached.depths.items():
        [alone] = SOURCE.reader(Progress()).depths([words], Progress())
        np.testing.assert_allclose(depths, alone, atol=1e-4)


def test_an_edit_encodes_only_the_prefixes_that_it_changed(tmp_path, encoded):
    read(ITEMS[:2], tmp_path)
    encoded.clear()
    read([ITEMS[0], replace(ITEMS[1], sentence="The dog walked in the rain was wet.")], tmp_path)
    assert encoded == ["The dog walked in the rain", "The dog walked in the rain was"]


def test_a_damaged_cache_only_costs_time(tmp_path, encoded):
    first = read(ITEMS[:1], tmp_path)
    [file] = tmp_path.iterdir()
    file.write_bytes(b"damaged" * 1000)
    for _ in range(2):
        np.testing.assert_array_equal(
            read(ITEMS[:1], tmp_path).of_words("MV"), first.of_words("MV")
        )
    assert len(encoded) == 2 * 7
