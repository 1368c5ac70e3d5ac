import numpy as np

from syntrace.analysis.brain.anatomy import fsaverage
from syntrace.analysis.study.brain_views import largest_view


def test_a_small_medial_cluster_is_never_hidden_for_a_large_lateral_one():
    mesh = fsaverage()
    lateral, medial = (
        np.flatnonzero(mesh.regions == name)[::20] for name in ("supramarginal", "precuneus")
    )
    assert largest_view(mesh, [lateral]) == "Lateral"
    assert largest_view(mesh, [lateral, medial[:3]]) == "Lateral and medial"
