"""Time cross-validated response functions beside mTRFpy's, and measure their memory over hours."""

import argparse
from collections.abc import Sequence

import numpy as np
from timing import peak_memory, report, report_machine, require, run_python, timed

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.threads import single_threaded_blas
from syntrace.analysis.stats.response_functions import ridge
from syntrace.analysis.stats.response_functions.design import design_of
from syntrace.analysis.stats.response_functions.group import Responses
from syntrace.analysis.stats.response_functions.moments import Stretch, Track, halved, moments_of

RATE, CHANNELS, PREDICTORS, FOLDS, LAGS = 100, 64, 4, 10, range(-10, 81)
_RESPONSE = np.sin(np.arange(len(LAGS)) / 9)


def story(minutes: float, *, held: bool) -> list[Track]:
    """A track for each fold. Unless it is `held`, the signal is noise, made as it is read."""
    random, samples, tracks = np.random.default_rng(0), round(minutes * 60 * RATE / FOLDS), []
    for fold in range(FOLDS):
        onsets = np.cumsum(random.integers(15, 52, samples // 15))
        onsets = onsets[onsets < samples]
        values, signal = random.normal(size=(len(onsets), PREDICTORS)), None
        if held:
            evoked = np.convolve(np.bincount(onsets, 1 + values[:, 0], samples), _RESPONSE)
            signal = random.normal(evoked[-LAGS[0] :][:samples], 10, (CHANNELS, samples))

        def read(start: int, stop: int, signal: np.ndarray | None = signal) -> np.ndarray:
            if signal is None:
                return random.standard_normal((CHANNELS, stop - start), np.float32)
            return signal[:, start:stop]

        whole = np.empty((samples, 0)), np.ones(samples, bool), [Stretch(fold, 0, samples)]
        tracks.append(Track(onsets, values, *whole, read))
    return tracks


def ours(tracks: Sequence[Track], *, nested: bool = False) -> tuple[np.ndarray, np.ndarray, float]:
    """Each penalty's mean r, the kernels under the best, and the scale of the penalties."""
    moments = moments_of(tracks, LAGS, (FOLDS, CHANNELS), None, Progress())
    if nested:
        ridge.held_out_r(moments, ridge.nested_penalties(moments, ridge.PENALTIES, 1, Progress()))
    r = ridge.cross_validated(moments, ridge.PENALTIES, 1, Progress()).r.mean(axis=(0, 2))
    xx, xy = moments.pooled()
    scale = ridge.mean_square(xx)
    return r, ridge.solved(xx, xy, ridge.PENALTIES[r.argmax()] * scale), scale


def whole_analysis(tracks: Sequence[Track]) -> None:
    """One participant as the window runs it: nested penalties, and every kernel and gain."""
    design, tested = design_of(halved(tracks, FOLDS)), range(PREDICTORS)  # two segments a fold
    responses = Responses((1, 2 * FOLDS, CHANNELS, len(LAGS)), RATE, tested, [*tested, None])
    shape = 4 * FOLDS, CHANNELS
    halves = moments_of(halved(design.tracks, 2 * FOLDS), LAGS, shape, 10 * RATE, Progress())
    responses.add(design, halves, 1, Progress())


def compare(minutes: float, nested: bool) -> None:
    from mtrf.model import TRF
    from mtrf.stats import nested_crossval

    given = story(minutes, held=True)
    tracks, stimuli = design_of(given).tracks, []
    for track in tracks:
        stimuli.append(np.zeros((len(track.good), 1 + PREDICTORS)))
        stimuli[-1][track.onsets] = track.values
    signals = [track.read(0, len(track.good)).T.copy() for track in tracks]
    ridge.solved(np.eye(1), np.eye(1), 0)  # so that SciPy is imported
    own = timed(lambda: ours(tracks), repeats=3)
    r, kernels, scale = own.result
    # Its penalty is for each fold and second. The lags are inside ours, since it rounds outwards.
    ends = (LAGS[0] + 0.5) / RATE, (LAGS[-1] - 0.5) / RATE
    model, same = TRF(), (stimuli, signals, RATE, *ends, [*ridge.PENALTIES * scale / FOLDS / RATE])
    theirs = timed(lambda: model.train(*same, k=FOLDS, verbose=False))
    require(abs(theirs.result - r).max() < 1e-4, "the scores")
    require(abs(model.weights.reshape(kernels.shape) / RATE - kernels).max() < 1e-4, "the kernels")
    report("Syntrace, cross-validated", f"{own.processor:.2f} s")
    report("mTRFpy", f"{theirs.processor:.1f} s")
    report("Syntrace is faster by", f"{theirs.processor / own.processor:.1f}x")
    whole = timed(lambda: whole_analysis(given))
    report("Syntrace, nested, with every kernel and gain", f"{whole.processor:.1f} s")
    if nested:
        own = timed(lambda: ours(tracks, nested=True))
        theirs = timed(lambda: nested_crossval(TRF(), *same, k=-1, verbose=False))
        report("Syntrace, nested", f"{own.processor:.1f} s")
        report("mTRFpy, nested", f"{theirs.processor:.1f} s")
        report("Syntrace is faster by", f"{theirs.processor / own.processor:.1f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--nested", action="store_true", help="also beside mTRFpy's, for minutes")
    parser.add_argument("--hours", type=float, nargs="*", default=[1, 10], help="for the memory")
    parser.add_argument("--memory-of", type=float, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.memory_of:
        took = timed(lambda: whole_analysis(story(60 * arguments.memory_of, held=False)))
        print(f"{took.processor:.1f} s, at most {peak_memory() / 1e9:.2f} GB")
        return
    report_machine()
    size = f"{arguments.minutes:g} x {CHANNELS} x {PREDICTORS} x {FOLDS} x {len(ridge.PENALTIES)}"
    report("Minutes, channels, predictors, folds, penalties", size)
    compare(arguments.minutes, arguments.nested)
    for hours in arguments.hours:
        report(f"A story of {hours:g} h", run_python(__file__, "--memory-of", hours)[1].strip())


if __name__ == "__main__":
    with single_threaded_blas():
        main()
