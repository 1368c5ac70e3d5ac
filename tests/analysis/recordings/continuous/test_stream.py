import mne
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import resample_poly

from syntrace.analysis.recordings.choices import STORY_BAND, Band
from syntrace.analysis.recordings.continuous import stream
from syntrace.analysis.recordings.continuous.stream import Stream, without
from syntrace.analysis.recordings.filtering import band_taps


def over(data, rate, clean=None, band=STORY_BAND, zero=0):
    def fetch(first, stop):
        assert 0 <= first < stop <= data.shape[1]
        return data[:, first:stop]

    clean = clean or [(0, data.shape[1])]
    return Stream(fetch, len(data), clean, zero, rate / 100, band_taps(band, 100))


@pytest.mark.parametrize(("rate", "up", "down"), [(500, 1, 5), (256, 25, 64), (100, 1, 1)])
def test_equals_scipy_and_mne_on_the_whole_signal(rate, up, down):
    data = np.random.default_rng(0).standard_normal((2, 150 * rate))
    whole = resample_poly(data, up, down, axis=1)
    expected = mne.filter.filter_data(whole, 100, 0.1, 30, verbose="warning")
    found = over(data, rate).read(0, 15_000)
    inside = slice(1700, -1700)  # MNE pads the ends in another way
    assert np.abs(found - expected)[:, inside].max() < 2e-3 * expected.std()


def test_neither_the_blocks_nor_the_order_of_reading_change_anything(monkeypatch):
    data = 1e3 + np.random.default_rng(0).standard_normal((2, 40_000)).cumsum(axis=1)
    clean, band = [(0, 9000), (9400, 9700), (9700, 40_000)], Band(highpass_hz=1, lowpass_hz=30)
    monkeypatch.setattr(stream, "_BLOCK", 10**6)
    whole = over(data, 512, clean, band, 77.3).read(-20, 7800)
    monkeypatch.setattr(stream, "_BLOCK", 400)
    monkeypatch.setattr(stream, "_MOST_VALUES", 5000)
    pieces = over(data, 512, clean, band, 77.3)
    backwards = [pieces.read(at, at + 391) for at in range(7409, -21, -391)]
    np.testing.assert_allclose(np.hstack(backwards[::-1]), whole, atol=1e-9)


def test_an_odd_rate_shifts_no_latency_after_ten_hours():
    rate = 600.614990234375

    def fetch(first, stop):
        return np.sin(2 * np.pi * 7 * np.arange(first, stop) / rate)[None]

    taps = band_taps(STORY_BAND, 100)
    late = Stream(fetch, 1, [(0, 10**8)], 0, rate / 100, taps).read(3_600_000, 3_600_100)
    np.testing.assert_allclose(late[0], np.sin(2 * np.pi * 7 * np.arange(100) / 100), atol=0.01)


def test_what_lies_above_the_new_rate_is_not_folded_into_it():
    hum = np.sin(2 * np.pi * 90 * np.arange(20_000) / 1000)[None]
    assert np.abs(over(hum, 1000, band=Band()).read(100, 1900)).max() < 0.003


def test_nothing_of_a_bad_stretch_reaches_the_rest():
    data = np.random.default_rng(0).standard_normal((2, 10_000))
    spoilt, clean = data.copy(), [(0, 4000), (4500, 10_000)]
    spoilt[0, 4000:4500], spoilt[1, 4000:4500] = 1e9, np.nan
    found = over(spoilt, 250, clean).read(0, 4000)
    np.testing.assert_array_equal(found, over(data, 250, clean).read(0, 4000))
    assert not found[:, 1600:1800].any()
    assert found[:, [1599, 1800]].all()


@given(st.lists(st.tuples(st.integers(-3, 45), st.integers(0, 12)), max_size=6))
def test_stretches_are_taken_away_as_sets_would_be(cuts):
    gone, stretches = [(at, at + length) for at, length in cuts], [(0, 10), (14, 20), (20, 40)]
    left = without(stretches, gone)

    def samples(some):
        return [at for low, high in some for at in range(low, high)]

    assert samples(left) == sorted({*samples(stretches)} - {*samples(gone)})
    assert not any(low < at < high for low, high in left for at, _ in gone)
