"""How a transformer read the items and was ablated, for a methods section."""

from syntrace.analysis.core.wording import counted
from syntrace.analysis.models.units.layout import Ablation
from syntrace.analysis.models.units.model import Transformer

LABELS = "L8H5 is layer 8, head 5, and L8N120 a neuron of that layer; all count from 1."
MARGIN = "The margin is log p(correct) − log p(wrong), in nats."


def model_methods(model: Transformer, origin: str) -> str:
    layout = model.units
    size = (
        f"{counted(layout.layers, 'layer')}, each of {counted(layout.heads, 'head')} and "
        f"{counted(layout.neurons, 'neuron')}"
    )
    if model.masked:
        reading = (
            "It read each sentence with masks for the tested word's pieces and then a full stop, "
            "and the pieces were scored from left to right."
        )
    else:
        reading = "It read each sentence as written, after its start token if it has one."
    return (
        f"The transformer was {origin} ({size}). {reading} A word's log probability was the sum "
        f"over its pieces. {LABELS}"
    )


def ablation_methods(ablation: Ablation) -> str:
    mean = (
        "its mean over the set's items, in which a sequence's first piece, and a masked model's "
        "last, had means of their own"
    )
    put = "zero" if ablation == "zero" else mean
    return (
        "A unit was ablated at every position, by replacing its part of the input to its block's "
        f"output projection with {put}."
    )
