"""Its plots in a saved figure, made again from the study as it is now."""

from typing import Literal

from pydantic import NonNegativeInt

from syntrace.analysis.analyses.decoding.live import decode
from syntrace.analysis.analyses.decoding.plots import course_plot, pairs_plot, ranked_course_plot
from syntrace.analysis.analyses.lstm.inputs import items_of, units_of
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.study.snapshot import Snapshot


def decoding(
    snapshot: Snapshot,
    *,
    task: str,
    signal: Literal["cell", "hidden"],
    units: list[int],
    word: NonNegativeInt,
    pairs_of: str | None,
    ranked: bool = False,
) -> Plot:
    """Trained at that word, or else between every pair of words for the named units."""
    threads, progress, chosen = snapshot.threads, snapshot.progress, units_of(snapshot, units)
    model = snapshot.study.lstm.source.open(progress)
    found = decode(model, items_of(snapshot.study, task), signal, threads, progress)
    maps = found.maps(chosen, found.without(chosen, threads, progress))
    if word >= len(found.words) or pairs_of not in (None, *maps):
        raise InputError(
            f"The sentences of {task} no longer have that word, or the LSTM that unit."
        )
    if pairs_of:
        return pairs_plot(pairs_of, found.words, maps[pairs_of], word)
    if ranked:
        return ranked_course_plot(found, maps, word)
    return course_plot(f"{task}: number decoded, trained at word {word + 1}", found, maps, word)
