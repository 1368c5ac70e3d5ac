"""A new kind of space needs nothing but its own class."""

import numpy as np
import pytest
from lab_making import enrolled
from making import IDS, SIZES, write_map
from scipy import sparse

from syntrace.analysis.analyses.rsa.settings import SearchlightSettings
from syntrace.analysis.analyses.rsa.step import RSA, FitRequest
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.effects.cluster_table import cluster_columns
from syntrace.analysis.effects.group_settings import GroupSettings
from syntrace.analysis.effects.sign_flips import MapsRequest, sign_flips
from syntrace.analysis.spaces.regions import read_regions
from syntrace.analysis.spaces.space import Space
from syntrace.analysis.stimuli.measure import Measure

CONTACTS = np.arange(20)


class Shaft(Space):
    """Contacts 5 mm apart along one depth electrode."""

    @property
    def positions(self):
        return np.outer(CONTACTS, [5.0, 0, 0])

    def adjacency(self, sources):
        return sparse.csr_array(np.abs(sources[:, None] - sources) == 1)

    def usual_radius_mm(self, sources):
        return 5.0

    def region(self, place):
        return "shallow" if place < 12 else "deep"

    def to_mne(self, sources, values, start, step):
        raise NotImplementedError


SHAFT = Shaft(name="a shaft", digest="shaft")


def fit_of(folder, seed):
    rng = np.random.default_rng(seed)
    trials = rng.normal(size=(len(IDS), len(CONTACTS), 12))
    angles = np.pi * (SIZES - SIZES.min())[:, None, None] / np.ptp(SIZES)
    first, second = rng.normal(size=(2, 4, 12))
    trials[:, 15:19] += 5 * (np.cos(angles) * first + np.sin(angles) * second)
    folder.mkdir()
    for item, trial in zip(IDS, trials, strict=True):
        write_map(folder / item, trial, [*SHAFT.stored(CONTACTS).values()])
    person = enrolled(folder, mesh=SHAFT)
    settings = SearchlightSettings(radius_ms=10).on(SHAFT, person.vertices)
    request = FitRequest(person, Measure("size", IDS, SIZES))
    [fit] = RSA.run(settings, [request], 1, Progress())
    return fit


def test_a_third_space_goes_through_the_searchlight_the_cluster_test_and_its_table(tmp_path):
    fits = {f"s{seed}": fit_of(tmp_path / f"s{seed}", seed) for seed in range(7)}
    assert fits["s0"].radius_mm == 5
    found = sign_flips(GroupSettings(), MapsRequest(fits, SHAFT), 1, Progress())
    largest = {name: column[0] for name, column in cluster_columns(found, SHAFT).items()}
    assert largest["p"] < 0.05
    assert (largest["peak_region"], largest["peak_hemisphere"]) == ("deep", "")
    assert 14 <= largest["peak_vertex"] <= 19
    inside = SHAFT.sources_of(found)[(found.labels == 1).any(axis=1)]
    assert {15, 16, 17, 18} <= set(inside) <= set(range(12, 20))


def test_a_third_space_has_regions_and_names_its_places():
    assert read_regions([], SHAFT)["deep"].tolist() == list(range(12, 20))
    assert SHAFT.describe(SHAFT.find(13)) == "deep, place 13"
    with pytest.raises(InputError, match="no left vertex 13"):
        SHAFT.find(13, "left")
