"""Response functions against mTRFpy, against dense least squares, and on simulated stories."""

import importlib
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from mtrf.matrices import lag_matrix
from mtrf.model import TRF
from mtrf.stats import crossval
from scipy.linalg import block_diag
from scipy.signal import lfilter

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.stats.response_functions import partial, ridge
from syntrace.analysis.stats.response_functions.design import Inseparable, design_of
from syntrace.analysis.stats.response_functions.group import Responses
from syntrace.analysis.stats.response_functions.moments import (
    Moments,
    Stretch,
    Track,
    halved,
    moments_of,
)

LAGS, RATE, PLACES, SEGMENTS, SAMPLES = range(-2, 6), 8, 3, 4, 240


def stimulus(track):
    impulses = np.zeros((len(track.good), track.values.shape[1]))
    np.add.at(impulses, track.onsets, track.values)
    return np.hstack([impulses, track.continuous])


def lagged(track):
    """mTRFpy's columns, in the order of ours."""
    columns = lag_matrix(stimulus(track), list(LAGS), bias=False)
    return columns.reshape(SAMPLES, len(LAGS), -1).transpose(0, 2, 1).reshape(SAMPLES, -1)


def made(seed=0, bad=0.0):
    """A track for each segment. Some words share a sample."""
    random, tracks = np.random.default_rng(seed), []
    weights = random.normal(size=(3 * len(LAGS), PLACES))
    for segment in range(SEGMENTS):
        onsets, good = np.sort(random.integers(0, SAMPLES, 70)), random.random(SAMPLES) >= bad
        values, more = random.normal(1, 1, (70, 2)), random.normal(2, 1, (SAMPLES, 1))
        track = Track(onsets, values, more, good, [Stretch(segment, 0, SAMPLES)], None)
        signal = (lagged(track) @ weights + random.normal(segment, 9, (SAMPLES, PLACES))).T
        signal[:, ~good] = np.nan
        tracks.append(replace(track, read=lambda a, b, signal=signal: signal[:, a:b]))
    return tracks


def halves_of(tracks, drift=None, basis=None):
    return moments_of(
        halved(tracks, SEGMENTS), LAGS, (2 * SEGMENTS, PLACES), drift, Progress(), basis
    )


rejoined = Moments.rejoined


def for_mtrf(tracks):
    signals = [track.read(0, SAMPLES).T for track in tracks]
    return [*map(stimulus, tracks)], signals, RATE, LAGS[0] / RATE, LAGS[-1] / RATE


def test_kernels_and_scores_are_those_of_mtrfpy():
    moments, model = rejoined(halves_of(tracks := made())), TRF()
    (xx, xy), (stimuli, signals, *lags) = moments.pooled(), for_mtrf(tracks)
    model.train(stimuli, signals, *lags, 40 / (SEGMENTS * RATE))
    assert ridge.solved(xx, xy, 40) * RATE == pytest.approx(model.weights.reshape(xy.shape))
    scores = ridge.cross_validated(moments, np.array([0.01, 3]), 2, Progress())
    for held, (at, share) in product(range(SEGMENTS), enumerate([0.01, 3])):
        penalty = share * ridge.mean_square(moments.pooled([held])[0]) / ((SEGMENTS - 1) * RATE)
        rest = ([each for n, each in enumerate(own) if n != held] for own in (stimuli, signals))
        model.train(*rest, *lags, penalty)
        _, r = model.predict(stimuli[held], signals[held], average=False)
        assert scores.r[held, at] == pytest.approx(r, abs=1e-5)
    assert ridge.held_out_r(moments, np.full(SEGMENTS, 3)) == pytest.approx(
        scores.r[:, 1], abs=1e-5
    )
    unpenalised = crossval(TRF(), stimuli, signals, *lags, 0, verbose=False)
    assert ridge.held_out_r(moments, np.zeros(SEGMENTS)).mean() == pytest.approx(unpenalised)


def test_kernels_are_mtrfpys_with_no_penalty(monkeypatch):
    monkeypatch.setattr(partial, "FLOOR", 1e-12)
    moments, model = rejoined(halves_of(tracks := made())), TRF()
    model.train(*for_mtrf(tracks), 0)
    for at in range(3):
        ours = np.average(partial.kernel_of(moments, at), 0, moments.counts) * RATE
        assert pytest.approx(model.weights[at]) == ours.T


def test_a_smoothed_kernel_is_that_of_least_squares_with_rows_for_its_curvature(monkeypatch):
    monkeypatch.setattr(partial, "FLOOR", 1e-12)
    moments = rejoined(halves_of(tracks := made(bad=0.1), 40))
    x, y = (np.vstack(each) for each in zip(*dense(tracks, 40), strict=True))
    own, rest = moments.columns(2)
    left = x[:, own] - x[:, rest] @ np.linalg.lstsq(x[:, rest], x[:, own])[0]
    bends = np.diff(np.eye(x.shape[1])[own], 2, axis=0) * np.sqrt(0.5 * (left**2).sum(0).mean())
    padded = np.vstack([y, np.zeros((len(bends), PLACES))])
    ours = np.average(partial.kernel_of(moments, 2, 0.5), 0, moments.counts)
    assert pytest.approx(np.linalg.lstsq(np.vstack([x, bends]), padded)[0][own]) == ours.T


def test_intervals_hold_the_kernels_of_rhythmic_words_and_of_a_smooth_envelope():
    random, lags, samples = np.random.default_rng(0), range(-10, 51), 12_000
    onsets = np.cumsum(random.integers(20, 45, 400))
    onsets = onsets[onsets < samples]
    values = lfilter([0.6], [1, -0.8], random.normal(size=len(onsets)))
    envelope = lfilter([0.2], [1, -1.4, 0.49], random.normal(size=samples))
    early, middle, late = (np.exp(-(((np.array(lags) - at) / 5) ** 2)) for at in (10, 20, 35))
    planted = {None: 3 * middle - 2 * early, 0: -3 * late, 1: (early - middle) / 2}
    given = np.bincount(onsets, None, samples), np.bincount(onsets, values - values.mean(), samples)
    both = zip((*given, envelope), planted.values(), strict=True)
    evoked = sum(np.convolve(each, kernel)[10:][:samples] for each, kernel in both)
    stretches = [Stretch(at, at * 1200, (at + 1) * 1200) for at in range(10)]
    responses = Responses((8, 10, 4, len(lags)), 100, [], [*planted])
    for signal in random.normal(evoked, 5, (8, 4, samples)):
        whole = np.ones(samples, bool), stretches, lambda a, b, signal=signal: signal[:, a:b]
        design = design_of([Track(onsets, values[:, None], envelope[:, None], *whole)])
        halves = moments_of(halved(design.tracks, 10), lags, (20, 4), 1000, Progress())
        responses.add(design, halves, 1, Progress())
    for at, truth in planted.items():
        kernel = responses.kernel(at)
        assert np.mean(abs(kernel.values - truth) > kernel.margin) < 0.08
        assert np.corrcoef(kernel.values.mean(axis=0), truth)[0, 1] > 0.98


def test_a_folds_penalty_is_the_best_among_the_other_segments_alone():
    tracks, grid = made(), np.logspace(-2, 1, 60)
    nested = ridge.nested_penalties(rejoined(halves_of(tracks)), grid, 2, Progress())
    for held in range(SEGMENTS):
        others = rejoined(halves_of(tracks[:held] + tracks[held + 1 :]))
        explained = ridge.cross_validated(others, grid, 1, Progress()).explained
        assert nested[held] == ridge.best(grid, explained, others.yy.sum(axis=0))
    assert len(set(nested)) > 1


def dense(tracks, block):
    """Each half's good rows of the columns and the signal, less a line in each block."""
    halves = []
    for track in halved(tracks, SEGMENTS):
        both = np.hstack([lagged(track), track.read(0, SAMPLES).T])
        for _, start, stop in track.stretches:
            edges = np.linspace(start, stop, round((stop - start) / block) + 1).round().astype(int)
            lines = block_diag(*(np.vander(np.arange(n), 2) for n in np.diff(edges)))
            lines, rows = (each[track.good[start:stop]] for each in (lines, both[start:stop]))
            halves.append(np.hsplit(rows - lines @ np.linalg.lstsq(lines, rows)[0], [-PLACES]))
    return halves


def test_gains_are_those_of_dense_models_under_every_shuffle(monkeypatch):
    monkeypatch.setattr(partial, "FLOOR", 1e-12)
    halves, rows = halves_of(tracks := made(bad=0.1), 40), dense(tracks, 40)
    moments = rejoined(halves)
    gain = partial.gain_of(moments, halves, 1, np.array([0, 0, 1, 2]), np.full(3, 0.3))
    own, rest = moments.columns(1)
    x, y = (np.vstack(each) for each in zip(*rows, strict=True))
    half = np.repeat(np.arange(len(rows)), [len(each) for each, _ in rows])
    assert abs(np.diff(np.bincount(half))[::2]).max() <= 1
    train, held, both = half >= 4, half < 2, np.hstack([x[:, own], y])

    def apart(fitted):
        return np.hsplit(
            both - x[:, rest] @ np.linalg.lstsq(x[fitted][:, rest], both[fitted])[0], [-3]
        )

    left, signal = apart(train)
    gram = left[train].T @ left[train]
    penalised = gram + 0.3 * gram.diagonal().mean() * np.eye(len(gram))

    def explained(products, signs=1):
        predicted = (signs * left)[held] @ np.linalg.solve(penalised, products)
        return np.sum(signal[held] ** 2 - (signal[held] - predicted) ** 2, axis=0)

    assert gain.intact[0] == pytest.approx(explained(left[train].T @ signal[train]))
    (columns, residuals), shuffled = apart(half >= 0), []
    for flips in product((1, -1), repeat=SEGMENTS):
        signs = np.array(flips)[half // 2, None]
        reversed_ = signs * np.where(half % 2, -1, 1)[:, None] * columns
        shuffled.append(explained(reversed_[train].T @ residuals[train], signs))
    assert gain.shuffled[0] == pytest.approx(np.mean(shuffled, axis=0))


def fitted(tracks, basis=None):
    design = design_of(tracks)
    responses = Responses((1, SEGMENTS, PLACES, 8), RATE, [0, 2], [0, 2, None])
    responses.add(design, halves_of(design.tracks, 60, basis), 1, Progress())
    kernels = (responses.kernel(at).values for at in (0, 2, None))
    return [responses.gain(0).t, responses.gain(2).t, *kernels, responses.r[0]]


def test_a_predictors_unit_only_scales_its_kernel_and_its_offset_changes_nothing():
    tracks = made(bad=0.1)
    tracks[0].values[:30, 1] = np.nan
    other = [replace(t, values=t.values * 1e3 + 77, continuous=5 - t.continuous) for t in tracks]
    for one, two, factor in zip(fitted(tracks), fitted(other), (1, 1, 1e3, -1, 1, 1), strict=True):
        assert one == pytest.approx(two * factor, rel=1e-4)


def test_sources_from_their_components_equal_sources_read_whole():
    tracks, basis = made(bad=0.1), np.random.default_rng(1).normal(size=(PLACES, 2))
    few = [replace(t, read=lambda a, b, t=t: t.read(a, b)[:2]) for t in tracks]
    whole = [replace(t, read=lambda a, b, t=t: basis @ t.read(a, b)) for t in few]
    for one, other in zip(fitted(few, basis), fitted(whole), strict=True):
        assert one == pytest.approx(other, rel=1e-4)


@pytest.mark.parametrize("mixing", [[[1, 2], [0, 0]], [[0, 0], [0, 1]]])
def test_a_copy_of_another_predictor_or_a_constant_is_refused(mixing):
    with pytest.raises(Inseparable) as raised:
        fitted([replace(track, values=track.values @ mixing + 1) for track in made()])
    assert raised.value.predictor == 0


def test_in_simulated_stories_only_the_true_predictor_is_found(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[3] / "benchmarks")
    validation, random = importlib.import_module("validation_response"), np.random.default_rng(0)
    found = [validation.outcome(validation.Story(participants=6), random) for _ in range(3)]
    assert all(each["true predictor"] for each in found)
    assert all(each["its kernel's r with the planted one"] > 0.9 for each in found)
    assert sum(each[name] for each in found for name in validation.NULL) <= 1
