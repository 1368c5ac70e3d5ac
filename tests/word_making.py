"""Tiny random language models, and their words' scores by plain transformers."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
import transformers
from scipy.stats import entropy
from tokenizer_making import byte_level, trained
from tokenizers import decoders, pre_tokenizers

TEXTS = [
    'The suspect questioned by "Zoë" didn\'t pay 19 francs, sadly.',
    "The suspect questioned the owls.",
    "The owls didn't hunt",
    "owls",
    "the suspect left ; the owls hunt",
]
SIZES = {"hidden_size": 8, "num_hidden_layers": 2, "num_attention_heads": 2, "vocab_size": 400}
MARKS = {"pad_token_id": 1, "bos_token_id": 0, "eos_token_id": 2, "initializer_range": 0.5}
GROUPED = {"num_key_value_heads": 1, "head_dim": 4, "intermediate_size": 8}


def tokenizer_of(family, texts=TEXTS, **options):
    options = {"template": "<s> $A"} | options
    if family == "bytes":
        tokenizer, decoder = byte_level(texts, **options), decoders.ByteLevel()
    else:
        tokenizer, decoder = (
            trained(texts, pre_tokenizers.Metaspace(), **options),
            decoders.Metaspace(),
        )
    tokenizer.backend_tokenizer.decoder = decoder
    return tokenizer


def saved_model(folder, tokenizer, kind="gpt2", masked=False, seed=0, **settings):
    torch.manual_seed(seed)
    config = transformers.AutoConfig.for_model(kind, **SIZES | MARKS | settings)
    auto = transformers.AutoModelForMaskedLM if masked else transformers.AutoModelForCausalLM
    model = auto.from_config(config).eval().requires_grad_(False)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    # A model's kind may choose another class of tokenizer than the one that was saved.
    return Plain(model, transformers.AutoTokenizer.from_pretrained(folder), [0])


@dataclass
class Plain:
    """One pass for each probability, with no offsets, batches or sharing."""

    model: Any
    tokenizer: Any
    start: list[int]

    def pieces(self, text):
        """Of each word: what the text grows by with it."""
        words = text.split()
        ids = [
            self.tokenizer.encode(" ".join(words[:n]), add_special_tokens=False)
            for n in range(1, len(words) + 1)
        ]
        return [now[len(before) :] for before, now in zip([[], *ids], ids, strict=False)]

    def expects(self, ids, at=-1):
        with torch.no_grad():
            given = torch.tensor([ids])
            logits = self.model(given, attention_mask=torch.ones_like(given)).logits
        return logits[0, at].double().softmax(0).numpy()

    def causal(self, text, boundary=True, firsts=None):
        """Surprisal and entropy. `firsts` has the first word that each word is to see."""
        spaced = [row for piece, row in self.tokenizer.get_vocab().items() if piece[0] in "Ġ▁ "]
        ends, words, found = [*spaced, self.tokenizer.eos_token_id], self.pieces(text), []
        for at, own in enumerate(words):
            seen = words[firsts[at] if firsts else 0 : at]
            context = self.start + [piece for word in seen for piece in word]
            steps = [self.expects(context + own[:n]) for n in range(len(own) + 1)]
            p = np.prod([step[piece] for step, piece in zip(steps, own, strict=False)])
            if boundary:
                before = steps[0][ends].sum() if own[0] in spaced else 1 - steps[0][spaced].sum()
                p *= steps[-1][ends].sum() / before
            found.append((-np.log(p), entropy(steps[0])))
        return np.array(found).T

    def masked(self, text, seen=None):
        """`seen` has the range of words that each word is to see."""
        words, mask, found = self.pieces(text), self.tokenizer.mask_token_id, []
        for at, own in enumerate(words):
            around = seen[at] if seen else range(len(words))
            before = [0, *(piece for word in words[around.start : at] for piece in word)]
            after = [*(piece for word in words[at + 1 : around.stop] for piece in word), 2]
            steps = [
                self.expects(before + own[:n] + [mask] * (len(own) - n) + after, len(before) + n)
                for n in range(len(own))
            ]
            p = np.prod([step[piece] for step, piece in zip(steps, own, strict=True)])
            found.append((-np.log(p), entropy(steps[0])))
        return np.array(found).T
