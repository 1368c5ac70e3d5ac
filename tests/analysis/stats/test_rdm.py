import subprocess
import sys

import numpy as np
from scipy.spatial.distance import pdist

from syntrace.analysis.stats.rdm import model_rdm


def test_scalars_give_absolute_differences_in_pair_order():
    rdm = model_rdm(np.array([1, 4, -2]))
    assert rdm.dtype == np.float64
    assert rdm.tolist() == [3, 3, 6]


def test_vectors_give_exactly_scipys_cosine_distances():
    vectors = np.random.default_rng(0).normal(size=(9, 4)).astype(np.float32)
    assert np.array_equal(model_rdm(vectors), pdist(vectors.astype(float), "cosine"))


def test_a_vector_of_zeros_has_no_distances():
    assert np.isnan(model_rdm(np.array([[0, 0], [1, 0], [0, 1]]))).tolist() == [True, True, False]


def test_importing_it_leaves_the_compiler_unloaded():
    code = "import sys, syntrace.analysis.stats.rdm; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
