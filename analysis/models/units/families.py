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
    layers="transformer.h",
    embeddings="transformer.wte",
    ending="transformer.ln_f",
    attention_norm="ln_1",
    attention="attn",
    queries=("c_attn",),
    from_heads="attn.c_proj",
    neuron_norm="ln_2",
    to_neurons="mlp.c_fc",
    activation="mlp.act",
    from_neurons="mlp.c_proj",
    sizes=("n_layer", "n_head", "n_inner", "n_embd"),
)
_NEOX = Family(
    layers="gpt_neox.layers",
    embeddings="gpt_neox.embed_in",
    ending="gpt_neox.final_layer_norm",
    attention_norm="input_layernorm",
    attention="attention",
    queries=("query_key_value",),
    from_heads="attention.dense",
    neuron_norm="post_attention_layernorm",
    to_neurons="mlp.dense_h_to_4h",
    activation="mlp.act",
    from_neurons="mlp.dense_4h_to_h",
    rotary="gpt_neox.rotary_emb",
    by_head=True,
)
_LLAMA = Family(
    layers="model.layers",
    embeddings="model.embed_tokens",
    ending="model.norm",
    attention_norm="input_layernorm",
    attention="self_attn",
    queries=("q_proj", "k_proj", "v_proj"),
    from_heads="self_attn.o_proj",
    neuron_norm="post_attention_layernorm",
    to_neurons="mlp.gate_proj",
    activation="mlp.act_fn",
    from_neurons="mlp.down_proj",
    gated="mlp.up_proj",
    rotary="model.rotary_emb",
)
_BERT = Family(
    layers="bert.encoder.layer",
    embeddings="bert.embeddings",
    ending="cls.predictions.transform",
    attention_norm="attention.output.LayerNorm",
    attention="attention.self",
    queries=("query", "key", "value"),
    from_heads="attention.output.dense",
    neuron_norm="output.LayerNorm",
    to_neurons="intermediate.dense",
    activation="intermediate.intermediate_act_fn",
    from_neurons="output.dense",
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
