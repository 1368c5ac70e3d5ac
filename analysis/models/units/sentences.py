"""The pieces that a transformer is given for a sentence, and which of them are scored."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.models.lstm.prefixes import shared_length
from syntrace.analysis.models.units.rows import Pieces
from syntrace.analysis.models.words.cutting import Cut
from syntrace.analysis.models.words.scores import Words
from syntrace.analysis.stimuli.agreement_items import AgreementItem

if TYPE_CHECKING:
    from syntrace.analysis.models.words.network import WordNetwork

NO_WORD = -1  # the owner of a start token, an end token or an added full stop


class Sentence(NamedTuple):
    pieces: Pieces
    owners: tuple[int, ...]  # the word of each piece


class Question(NamedTuple):
    """How probable is this piece, by the output at that place?"""

    sentence: Sentence
    place: int
    piece: int


Form = list[Question]  # one for each of its pieces


class Speller:
    def __init__(self, network: "WordNetwork", name: str, limit: int) -> None:
        self._network, self._name, self._limit = network, name, limit
        [stopped] = self._cut([("a", ".")])
        self._stop = stopped.ids[stopped.edges[1] :]

    def unknown(self, words: Iterable[str]) -> Words:
        distinct = list(dict.fromkeys(words))
        cuts = self._network.cutter.cut([("a", word) for word in distinct])
        return tuple(word for word, cut in zip(distinct, cuts, strict=True) if word in cut.unknown)

    def sentences(self, texts: Sequence[Words], hide_verb: bool) -> list[Sentence]:
        """With `hide_verb`, a masked model gets a mask for the last word, as when it is scored."""
        if not (hide_verb and self._network.masked):
            return [self._whole(cut, cut.ids, _owners(cut)) for cut in self._cut(texts)]
        return [self._hiding(cut, cut.edges[-2], 1) for cut in self._cut(texts)]

    def pairs(self, items: Sequence[AgreementItem]) -> list[list[Form]]:
        """The correct and the wrong form of each."""
        one = [item for item in items if not item.wrong_context]
        two = [item for item in items if item.wrong_context]
        shared = iter(self.forms([(i.context, (i.correct, i.wrong)) for i in one]))
        good = iter(self.forms([(i.context, (i.correct,)) for i in two]))
        bad = iter(self.forms([(i.wrong_context, (i.wrong,)) for i in two]))
        pairs = [next(good) + next(bad) if i.wrong_context else next(shared) for i in items]
        for item, (correct, wrong) in zip(items, pairs, strict=True):
            if correct == wrong:
                raise InputError(
                    f"{self._name} reads both sentences of item {item.id} alike "
                    f'("{" ".join((*item.context, item.correct))[-60:]}"), perhaps since it '
                    "ignores case and accents. Remove the item, or choose a cased model."
                )
        return pairs

    def forms(self, asked: Sequence[tuple[Words, Words]]) -> list[list[Form]]:
        """For each context, the questions of each of the forms that follow it."""
        texts = [(*context, *end) for context, forms in asked for end in ((), *zip(forms))]
        cut_of = dict(zip(distinct := list(set(texts)), self._cut(distinct), strict=True))
        found = []
        for context, forms in asked:
            cuts = [cut_of[(*context, form)] for form in forms]
            # A form may change the last piece before it, as n't does. All forms then score that.
            start = min(shared_length(cut_of[context].ids, cut.ids) for cut in cuts)
            found.append([self._questions(cut, start) for cut in cuts])
        return found

    def _cut(self, texts: Sequence[Words]) -> list[Cut]:
        return self._network.cutter.cut(texts, rejoin=True)

    def _questions(self, cut: Cut, start: int) -> Form:
        first, scored = len(self._network.opening), range(start, len(cut.ids))
        if not scored or not first + start:
            raise InputError(
                f'{self._name} cannot score the last word of "{" ".join(cut.words)[-60:]}", since '
                f"{'nothing stands before it' if scored else 'it has no piece of its own'}. "
                "Remove that item."
            )
        if self._network.masked:
            return [
                Question(self._hiding(cut, at, len(cut.ids) - at), first + at, cut.ids[at])
                for at in scored
            ]
        sentence = self._whole(cut, cut.ids[:-1], _owners(cut)[:-1])
        return [Question(sentence, first + at - 1, cut.ids[at]) for at in scored]

    def _hiding(self, cut: Cut, shown: int, masks: int) -> Sentence:
        """With nothing after it, a mask could only be a full stop."""
        stop = [] if cut.words[-1].endswith((".", "?", "!")) else self._stop
        ids = [*cut.ids[:shown], *[self._network.tokenizer.mask_token_id] * masks, *stop]
        owners = [*_owners(cut)[:shown], *[len(cut.words) - 1] * masks, *[NO_WORD] * len(stop)]
        return self._whole(cut, ids, owners)

    def _whole(self, cut: Cut, ids: list[int], owners: list[int]) -> Sentence:
        opening, closing = self._network.opening, self._network.closing
        if not 0 < len(pieces := (*opening, *ids, *closing)) <= self._limit:
            raise InputError(
                f'The sentence "{" ".join(cut.words)[:60]}" has {len(pieces):,} word pieces, and '
                f"{self._name} reads 1 to {self._limit:,}. Change it or leave it out."
            )
        return Sentence(pieces, (*[NO_WORD] * len(opening), *owners, *[NO_WORD] * len(closing)))


def _owners(cut: Cut) -> list[int]:
    return [word for word, edges in enumerate(pairwise(cut.edges)) for _ in range(*edges)]
