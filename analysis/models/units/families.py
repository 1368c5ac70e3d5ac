"""The architectures whose units are understood, and what transformers calls their parts."""

from dataclasses import dataclass, replace

from syntrace.analysis.core.errors import InputError


@dataclass(frozen=True)
class Family:
    """Paths of modules: in the model for the first three, and in a layer for the rest."""

    layers: str
    embeddings: str
    ending: str  # between the last layer and the output embeddings
    attention_norm: str
    attention: str
    queries: tuple[str, ...]  # in `attention`: queries, keys and values, or one that gives all
    from_heads: str
    neuron_norm: str
    to_neurons: str
    activation: str
    from_neurons: str
    gated: str = ""  # what the activation multiplies
    rotary: str = ""  # in the model; otherwise positions are embedded
    by_head: bool = False  # whether one module gives each head's query, key and value in turn
    masked: bool = False  # these also normalise after a block, where the others do before it
    # The keys in config.json of the numbers of layers, heads and neurons, and of the width.
    sizes: tuple[str, ...] = (
        "num_hidden_layers",
        "num_attention_heads",
        "intermediate_size",
        "hidden_size",
    )


_GPT2 = Family(
    *("transformer.h", "transformer.wte", "transformer.ln_f"),
    *("ln_1", "attn", ("c_attn",), "attn.c_proj"),
    *("ln_2", "mlp.c_fc", "mlp.act", "mlp.c_proj"),
    sizes=("n_layer", "n_head", "n_inner", "n_embd"),
)
_NEOX = Family(
    *("gpt_neox.layers", "gpt_neox.embed_in", "gpt_neox.final_layer_norm"),
    *("input_layernorm", "attention", ("query_key_value",), "attention.dense"),
    *("post_attention_layernorm", "mlp.dense_h_to_4h", "mlp.act", "mlp.dense_4h_to_h"),
    rotary="gpt_neox.rotary_emb",
    by_head=True,
)
_LLAMA = Family(
    *("model.layers", "model.embed_tokens", "model.norm"),
    *("input_layernorm", "self_attn", ("q_proj", "k_proj", "v_proj"), "self_attn.o_proj"),
    *("post_attention_layernorm", "mlp.gate_proj", "mlp.act_fn", "mlp.down_proj"),
    gated="mlp.up_proj",
    rotary="model.rotary_emb",
)
_BERT = Family(
    *("bert.encoder.layer", "bert.embeddings", "cls.predictions.transform"),
    *("attention.output.LayerNorm", "attention.self", ("query", "key", "value")),
    *("attention.output.dense", "output.LayerNorm", "intermediate.dense"),
    *("intermediate.intermediate_act_fn", "output.dense"),
    masked=True,
)
_ROBERTA = replace(
    _BERT, layers="roberta.encoder.layer", embeddings="roberta.embeddings", ending="lm_head"
)
FAMILIES = {
    "gpt2": _GPT2,
    "gpt_neox": _NEOX,
    **dict.fromkeys(("llama", "mistral", "qwen2", "qwen3"), _LLAMA),
    "bert": _BERT,
    **dict.fromkeys(("roberta", "xlm-roberta"), _ROBERTA),
}
UNDERSTOOD = "GPT-2, GPT-NeoX (Pythia), Llama, Mistral, Qwen2, Qwen3, BERT, RoBERTa or XLM-RoBERTa"


def family_of(model_type: object, name: str) -> Family:
    if not isinstance(model_type, str) or model_type not in FAMILIES:
        raise not_understood(name, f'its architecture is "{str(model_type or "not stated")[:40]}"')
    return FAMILIES[model_type]


def not_understood(name: str, reason: str) -> InputError:
    return InputError(
        f"Syntrace cannot switch off the units of {name}, since {reason}. Choose a model that is "
        f"built like {UNDERSTOOD}."
    )
