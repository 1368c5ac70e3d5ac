"""A sentence's word pieces, and which of them each of its tokens owns."""

import threading
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import Any, NamedTuple

from syntrace.analysis.models.transformer.loading import wrapping


class Pieces(NamedTuple):
    ids: list[int]  # with the tokenizer's opening and closing
    owned: list[list[int]]  # for each token, places in `ids`


class PieceCutter:
    def __init__(self, tokenizer: Any, like_bert: bool) -> None:
        self._tokenizer, self._like_bert = tokenizer, like_bert
        self._opening, self._closing = wrapping(tokenizer)
        self.unknown: int | None = tokenizer.unk_token_id
        self._lock = threading.Lock()  # a tokenizer is not documented as thread-safe

    def cut(self, tokens: Sequence[str], text: str = "") -> Pieces:
        """`text` is the tokens as they were written; by default a space parts each from the next.

        BERT is given the tokens apart, as its probes were: "did n't". Other tokenizers make spaces
        part of their pieces, so they get the text. A piece that spans two tokens belongs to both.
        """
        text = text if text and not self._like_bert else " ".join(tokens)
        starts, stops = [], [0]
        for token in tokens:
            starts.append(text.index(token, stops[-1]))
            stops.append(starts[-1] + len(token))
        del stops[0]
        with self._lock:
            # Not verbose, since Limits refuses a sentence that is too long.
            encoded = self._tokenizer(
                text, add_special_tokens=False, return_offsets_mapping=True, verbose=False
            )
        ids, owned = [*self._opening], list[list[int]]([] for _ in tokens)

        def fill(before: int) -> None:
            """The tokenizer drops some characters; a token made only of them needs a vector."""
            for own in owned[filled:before]:
                if not own:
                    own.append(len(ids))
                    ids.append(self.unknown or 0)

        filled = 0
        for piece, (start, stop) in zip(
            encoded["input_ids"], encoded["offset_mapping"], strict=True
        ):
            # A piece that is only a space goes with the token after it.
            first = min(bisect_right(stops, start), len(tokens) - 1)
            fill(first)
            filled = first
            for own in owned[first : max(first + 1, bisect_left(starts, stop))]:
                own.append(len(ids))
            ids.append(piece)
        fill(len(tokens))
        return Pieces(ids + self._closing, owned)
