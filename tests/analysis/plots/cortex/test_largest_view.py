import numpy as np

from syntrace.analysis.plots.cortex.picture import scene_of
from syntrace.analysis.spaces.anatomy import fsaverage


def test_a_small_medial_cluster_is_never_hidden_for_a_large_lateral_one():
    mesh = fsaverage()
    lateral, medial = (
        np.flatnonzero(mesh.regions == name)[::20] for name in ("supramarginal", "precuneus")
    )
    assert scene_of(mesh).largest_view([lateral]) == "Lateral"
    assert scene_of(mesh).largest_view([lateral, medial[:3]]) == "Lateral and medial"
