import numpy as np

from syntrace.analysis.models.lstm.cell import tanh


def test_tanh_is_exact_to_the_rounding_of_float32():
    sizes = np.concatenate([np.geomspace(1e-30, 1e30, 2000), np.linspace(0, 12, 20_000), [np.inf]])
    values = np.concatenate([sizes, -sizes]).astype(np.float32)
    found = np.array([tanh(value) for value in values])
    np.testing.assert_allclose(found, np.tanh(values.astype(float)), rtol=4 * np.finfo("f4").eps)
    assert np.abs(found).max() == 1
