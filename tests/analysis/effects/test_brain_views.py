import numpy as np

from syntrace.analysis.effects.views import largest_view
from syntrace.analysis.spaces.anatomy import fsaverage


def test_a_small_medial_cluster_is_never_hidden_for_a_large_lateral_one():
    mesh = fsaverage()
    lateral, medial = (
        np.flatnonzero(mesh.regions == name)[::20] for name in ("supramarginal", "precuneus")
    )
    assert largest_view(mesh, [lateral]) == "Lateral"
    assert largest_view(mesh, [lateral, medial[:3]]) == "Lateral and medial"
