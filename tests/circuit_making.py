"""Tiny transformers for the Units workspace: random ones, and one with a head wired in."""

import torch
import transformers
from tokenizer_making import MARKS
from tokenizers import Tokenizer, models, pre_tokenizers
from word_making import GROUPED, saved_model, tokenizer_of

from syntrace.analysis.stimuli.agreement_items import PLURAL, SINGULAR, AgreementItem

SUBJECTS = [(word, f"{word}s") for word in ("boy", "girl", "poet", "judge", "nurse", "pilot")]
PLACES = [(word, f"{word}s") for word in ("car", "tree", "desk")]
VERBS = [(f"{word}s", word) for word in ("greet", "know")]
WIRED_HEAD, WIRED_NEURON = "L2H3", "L3N5"
SUBJECT_WORD, LAST_WORD = 1, 4  # of a context, from 0

FAMILIES = {
    "gpt2": {"n_inner": 6, "scale_attn_by_inverse_layer_idx": True},
    "gpt_neox": {"intermediate_size": 6, "hidden_size": 16, "rotary_pct": 0.5},
    "llama": GROUPED | {"num_attention_heads": 4, "num_key_value_heads": 2},
    "mistral": GROUPED,
    "qwen2": GROUPED,
    "qwen3": GROUPED | {"head_dim": 6},
    "bert": {"intermediate_size": 6},
    "roberta": {"intermediate_size": 6},
    "xlm-roberta": {"intermediate_size": 6},
}


def circuit_items():
    """72 items such as "The boy near the cars greets", in the four conditions of nounpp."""
    numbers, items = (SINGULAR, PLURAL), []
    for nth, subject in enumerate(SUBJECTS):
        for at, place in enumerate(PLACES):
            verb = VERBS[(nth + at) % 2]
            for own, other in ((0, 0), (0, 1), (1, 0), (1, 1)):
                context = ("The", subject[own], "near", "the", place[other])
                condition, forms = f"{numbers[own]}_{numbers[other]}", (verb[own], verb[1 - own])
                items.append(AgreementItem(f"id{len(items)}", "nounpp", condition, context, *forms))
    return items


def random_model(folder, kind, **settings):
    """Three layers, and forms of one piece and of several. It gives a `word_making.Plain`."""
    masked = "bert" in kind
    marks = {"template": "<s> $A </s>", "mask_token": "<mask>"} if masked else {}
    texts = [" ".join((*item.context, item.correct)) for item in circuit_items()]
    tokenizer = tokenizer_of("bytes", texts, **marks)
    sizes = {"num_hidden_layers": 3} | FAMILIES.get(kind, {}) | settings
    plain = saved_model(folder, tokenizer, kind, masked, **sizes)
    for weight in plain.model.parameters():  # they start at 0 and 1, and would hide
        if weight.ndim == 1:
            weight += 0.2 * torch.randn_like(weight)
    plain.model.save_pretrained(folder)
    return plain


def wired_model(folder):
    """A GPT-2 of 3 layers, 4 heads and 8 neurons that gets every one of `circuit_items` right.

    WIRED_HEAD copies the subject's number to later words. Without it the verb follows the nearest
    noun, so the incongruent items fail. WIRED_NEURON adds to the margin. All else is faint noise.
    """
    pairs = [*SUBJECTS, *PLACES, *VERBS]
    words = [*MARKS.values(), "The", "near", "the", *(word for pair in pairs for word in pair)]
    row = {word: at for at, word in enumerate(words)}
    tokenizer = Tokenizer(models.WordLevel(row, unk_token="<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    marks = MARKS | {"eos_token": "<s>"}  # so that it starts a text, as GPT-2's does
    wrapped = transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **marks)
    wrapped.save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"n_embd": 16, "n_layer": 3, "n_head": 4, "n_inner": 8, "n_positions": 64}
    ends = {"bos_token_id": 0, "eos_token_id": 0, "tie_word_embeddings": False}
    config = transformers.GPT2Config(vocab_size=len(words), **sizes, **ends)
    model = transformers.GPT2LMHeadModel(config).eval().requires_grad_(False)
    # Each sums to zero, and `steady` is so long that a layer norm only rescales the others.
    steady, is_subject, number, copied, nearest = torch.eye(16)[0:10:2] - torch.eye(16)[1:10:2]
    embedded, read = model.transformer.wte.weight, model.lm_head.weight
    embedded += 8 * steady
    for side, sign in enumerate((-1, 1)):
        embedded[[row[pair[side]] for pair in SUBJECTS]] += is_subject + sign * number
        embedded[[row[pair[side]] for pair in PLACES]] += sign * nearest
        read[[row[pair[side]] for pair in VERBS]] += sign * (copied + 0.5 * nearest)
    attention, first = model.transformer.h[1].attn, 8  # the third head's first column
    attention.c_attn.bias[first] = 6
    attention.c_attn.weight[:, 16 + first] = 6 * is_subject
    attention.c_attn.weight[:, 32 + first] = number
    attention.c_proj.weight[first] = 2 * copied
    neurons = model.transformer.h[2].mlp
    neurons.c_fc.weight[:, 4], neurons.c_proj.weight[4] = copied, 0.5 * copied
    model.save_pretrained(folder)
    return folder
