"""Where number is carried: activity is copied from a sentence into its minimal pair."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted
from syntrace.analysis.models.agreement import Condition
from syntrace.analysis.models.language_model import Unit, unit_numbers
from syntrace.analysis.models.units.model import Transformer
from syntrace.analysis.models.units.sentences import Form, Question, Sentence
from syntrace.analysis.models.words.scores import Words
from syntrace.analysis.stats.fitting import numbered
from syntrace.analysis.stimuli.agreement_items import AgreementItem
from syntrace.analysis.stimuli.agreement_twins import flipped_contexts

_ROUNDING = 1e-4  # nats


@dataclass(frozen=True, eq=False)
class Patching:
    """A margin is log p(correct) - log p(wrong), or log p of the form where there is only one."""

    units: np.ndarray  # the unit copied in each row; none if row k is the stream after layer k
    words: Words  # of the first pair's own sentence; a masked model's end with the hidden verb
    flipped_words: Words
    conditions: tuple[Condition, ...]
    condition_of: np.ndarray  # (pairs,)
    own: np.ndarray  # (pairs,) the margin in the item's own sentence
    flipped: np.ndarray  # (pairs,) that of the same forms in its minimal pair
    patched: np.ndarray  # (rows, words, pairs) that again, with the copy made
    notes: tuple[str, ...]  # such as how many items were left out, and why

    def restored(self, condition: int | None = None) -> np.ndarray:
        """(rows, words) the share of the mean difference; NaN if there is none to restore.

        It is a ratio of means, since a pair with a small difference would swamp a mean of ratios.
        """
        among = slice(None) if condition is None else self.condition_of == condition
        gap = (self.own - self.flipped)[among].mean()
        gained = (self.patched - self.flipped)[..., among].mean(axis=-1)
        return gained / (gap if abs(gap) > _ROUNDING else np.nan)


class _Pair(NamedTuple):
    item: AgreementItem
    flipped: Words
    forms: list[Form]  # each piece is (its id in the flipped sentence, its own id, its word)


def patch(
    model: Transformer,
    items: Sequence[AgreementItem],
    units: Sequence[Unit],
    most: int,
    seed: int,
    threads: int,
    progress: Progress,
) -> Patching:
    """Copies each of the units at each word in turn; with no units, each layer's residual stream.

    If there are more than `most` pairs, that many are drawn at random.
    """
    from syntrace.analysis.models.units.copying import patched_margins

    progress.update(0, "Patching")
    pairs, notes = _aligned_pairs(model, items)
    if len(pairs) > most:
        notes.append(f"{most:,} of the {len(pairs):,} pairs were drawn at random.")
        drawn = np.random.default_rng(seed).choice(len(pairs), most, replace=False)
        pairs = [pairs[at] for at in sorted(drawn)]
    first, named = pairs[0], [Condition(pair.item.task, pair.item.condition) for pair in pairs]
    verb = (first.item.correct,) if model.masked else ()
    words, forms = (*first.item.context, *verb), [pair.forms for pair in pairs]
    own, flipped, patched = patched_margins(
        model.reader, forms, units, len(words), threads, progress
    )
    if (gaps := own - flipped).mean() <= 2 * gaps.std() / len(gaps) ** 0.5:
        notes.append(
            f"{model.name} does not reliably tell these pairs apart (by {gaps.mean():.2g} nats on "
            "average), so the shares mean little."
        )
    return Patching(
        np.array(unit_numbers(units), int),
        words,
        (*first.flipped, *verb),
        tuple(dict.fromkeys(named)),
        numbered(named),
        own,
        flipped,
        patched,
        tuple(notes),
    )


def _aligned_pairs(
    model: Transformer, items: Sequence[AgreementItem]
) -> tuple[list[_Pair], list[str]]:
    flipped_of = flipped_contexts(items)
    unknown = set(model.unknown(word for item in items for word in item.words))
    twins = [(item, flipped_of[item]) for item in items if item in flipped_of]
    known = [
        (item, flipped)
        for item, flipped in twins
        if unknown.isdisjoint({item.correct, item.wrong} | ({*item.context} ^ {*flipped}))
    ]
    forms = [tuple(dict.fromkeys((item.correct, item.wrong))) for item, _ in known]
    own = model.reader.speller.forms(
        [(i.context, f) for (i, _), f in zip(known, forms, strict=True)]
    )
    other = model.reader.speller.forms([(c, f) for (_, c), f in zip(known, forms, strict=True)])
    aligned = [
        _Pair(item, flipped, [[*map(_both, *form)] for form in zip(source, target, strict=True)])
        for (item, flipped), source, target in zip(known, own, other, strict=True)
        if len(flipped) == len(item.context) and _outline(source) == _outline(target)
    ]
    lengths = Counter(len(pair.flipped) for pair in aligned).most_common(1)
    pairs = [pair for pair in aligned if len(pair.flipped) == lengths[0][0]]
    left_out = {
        "no minimal pair in the set": len(items) - len(twins),
        "a deciding word that the model does not know": len(twins) - len(known),
        "a word whose pieces differ in number between the two sentences": len(known) - len(aligned),
        "another number of words than most": len(aligned) - len(pairs),
    }
    notes = [f"{counted(n, 'item')} left out for {why}." for why, n in left_out.items() if n]
    if not pairs:
        raise InputError(
            " ".join(["There is no pair to patch.", *notes])
            + " Generate a set from the templates, or import pairs with a wrong_context column."
        )
    return pairs, notes


def _outline(forms: Sequence[Form]) -> list[list[tuple[object, ...]]]:
    return [[(own.sentence.owners, own.place, own.piece) for own in form] for form in forms]


def _both(source: Question, target: Question) -> Question:
    owners = source.sentence.owners
    pieces = tuple(zip(target.sentence.pieces, source.sentence.pieces, owners, strict=True))
    return source._replace(sentence=Sentence(pieces, owners))
