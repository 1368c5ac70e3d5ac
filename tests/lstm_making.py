"""Small LSTMs whose workings are known, items for them, and torch as the reference."""

from itertools import product

import numpy as np

from syntrace.analysis.io.files import digest
from syntrace.analysis.models.lstm.network import Network
from syntrace.analysis.stimuli.agreement_items import AgreementItem

NOUNS = [(noun, noun + "s") for noun in ("boy", "girl", "farmer", "poet", "doctor", "friend")]
PLACES = [(noun, noun + "s") for noun in ("car", "tree", "table")]
VERBS = [(verb + "s", verb) for verb in ("greet", "know", "admire", "avoid", "meet")]
PREPOSITIONS = ("near", "behind")
NUMBERS = ("singular", "plural")
WORDS = (
    *("<unk>", "<eos>", ".", "The", "the", *PREPOSITIONS),
    *(word for pair in (*NOUNS, *PLACES, *VERBS) for word in pair),
)
WARM_UP = ("The", "boy", "greets", "the", "girls", ".", "<eos>")

WIDTH = 16
NUMBER_UNIT = 22  # holds the subject's number until the verb
RECENT_UNIT = 27  # follows the latest noun, and pushes the verb weakly its way
NOUN_UNITS = (3, 8)  # in layer 1: the number of this word, if a noun; either would do
SUBJECT_UNIT = 12  # in layer 1: on at the word after "The", when it opens the number unit's input
_ARTICLE_UNIT = 14
_INPUT, _FORGET, _CANDIDATE, _OUTPUT = range(4)


def random_tensors(seed, widths=(6, 5), embedding=4, words=None, scale=0.6):
    words = words or len(WORDS)
    random = np.random.default_rng(seed)
    shapes = {"encoder.weight": (words, embedding)}
    for index, (below, width) in enumerate(zip((embedding, *widths), widths, strict=False)):
        shapes[f"rnn.weight_ih_l{index}"] = (4 * width, below)
        shapes[f"rnn.weight_hh_l{index}"] = (4 * width, width)
        shapes[f"rnn.bias_ih_l{index}"] = shapes[f"rnn.bias_hh_l{index}"] = (4 * width,)
    shapes |= {"decoder.weight": (words, widths[-1]), "decoder.bias": (words,)}
    return {key: scale * random.standard_normal(shape, np.float32) for key, shape in shapes.items()}


def random_network(seed=0, widths=(6, 5)):
    return Network.from_state_dict(random_tensors(seed, widths), WORDS, "random")


def wired_network(seed=0):
    """2 x 16. It gets every item right; without NUMBER_UNIT it agrees with the nearest noun."""
    tensors = random_tensors(seed, (WIDTH, WIDTH), embedding=8, scale=0.3)
    embedding, output = tensors["encoder.weight"], tensors["decoder.weight"]
    number_feature, article_feature = 0, 1
    embedding[:, :2] = 0
    embedding[WORDS.index("The"), article_feature] = 1
    for singular, plural in (*NOUNS, *PLACES):
        embedding[WORDS.index(plural)] = embedding[WORDS.index(singular)]
        embedding[[WORDS.index(singular), WORDS.index(plural)], number_feature] = -1, 1

    def wire(unit, biases, below=(), beside=()):
        layer, within = divmod(unit - 1, WIDTH)
        for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh"):
            tensors[f"rnn.{name}_l{layer}"][within::WIDTH] = 0
        tensors[f"rnn.bias_ih_l{layer}"][within::WIDTH] = biases
        for name, links in (("weight_ih", below), ("weight_hh", beside)):
            for gate, column, weight in links:
                tensors[f"rnn.{name}_l{layer}"][gate * WIDTH + within, column] = weight

    # The units that are not wired see nothing of number.
    tensors["rnn.weight_ih_l0"][:, number_feature] = 0
    for name in ("rnn.weight_hh_l0", "rnn.weight_ih_l1"):
        tensors[name][:, [unit - 1 for unit in NOUN_UNITS]] = 0
    tensors["rnn.weight_hh_l1"][:, [NUMBER_UNIT - WIDTH - 1, RECENT_UNIT - WIDTH - 1]] = 0

    memoryless = (8, -8, 0, 8)
    for unit in NOUN_UNITS:
        wire(unit, memoryless, below=[(_CANDIDATE, number_feature, 3)])
    wire(_ARTICLE_UNIT, memoryless, below=[(_CANDIDATE, article_feature, 3)])
    wire(SUBJECT_UNIT, memoryless, beside=[(_CANDIDATE, _ARTICLE_UNIT - 1, 4)])
    hears_nouns = [(_CANDIDATE, unit - 1, 3) for unit in NOUN_UNITS]
    opens = [(_INPUT, SUBJECT_UNIT - 1, 16), (_FORGET, SUBJECT_UNIT - 1, -16)]
    wire(NUMBER_UNIT, (-6, 6, 0, 8), below=[*hears_nouns, *opens])
    wire(RECENT_UNIT, (8, -1, 0, 8), below=hears_nouns)

    output *= 0.1
    tensors["decoder.bias"][:] = 0
    for singular, plural in VERBS:
        for verb, sign in ((singular, -1), (plural, 1)):
            output[WORDS.index(verb), NUMBER_UNIT - WIDTH - 1] += 2 * sign
            output[WORDS.index(verb), RECENT_UNIT - WIDTH - 1] += 0.5 * sign
    return Network.from_state_dict(tensors, WORDS, "wired")


def nounpp_items():
    """36 items in each of four conditions, such as: The boy near the cars greets."""
    items = []
    for subject, other in product(range(2), repeat=2):
        for noun, preposition, place in product(NOUNS, PREPOSITIONS, PLACES):
            verb = VERBS[len(items) % len(VERBS)]
            context = ("The", noun[subject], preposition, "the", place[other])
            condition = f"{NUMBERS[subject]}_{NUMBERS[other]}"
            forms = verb[subject], verb[1 - subject]
            items.append(AgreementItem(f"id{len(items) + 1}", "nounpp", condition, context, *forms))
    return items


def torch_run(network, tokens, ablated=()):
    """Log probabilities (tokens, words), and hidden and cell states (tokens, units).

    By nn.LSTM from a zero state, one word at a time, with the ablated units' weights set to zero.
    """
    import torch

    tensors = {key: torch.tensor(array) for key, array in network.state_dict().items()}
    count = len(network.layers)
    for unit in ablated:
        layer, within = (number - 1 for number in network.unit_place(unit))
        for name in ("weight_ih", "weight_hh", "bias_ih"):
            tensors[f"rnn.{name}_l{layer}"][within :: network.widths[layer]] = 0
        above = f"rnn.weight_ih_l{layer + 1}" if layer + 1 < count else "decoder.weight"
        tensors[f"rnn.weight_hh_l{layer}"][:, within] = tensors[above][:, within] = 0
    below = tensors["encoder.weight"][network.ids(tokens)]
    hidden, cells = [], []
    with torch.no_grad():
        for index, width in enumerate(network.widths):
            lstm = torch.nn.LSTM(below.shape[1], width)
            lstm.load_state_dict({k: tensors[f"rnn.{k[:-1]}{index}"] for k in lstm.state_dict()})
            states = [None]
            for word in below:
                states.append(lstm(word[None], states[-1])[1])
            below, cell = (torch.cat(part) for part in zip(*states[1:], strict=True))
            hidden.append(below)
            cells.append(cell)
        scores = (below @ tensors["decoder.weight"].T + tensors["decoder.bias"]).log_softmax(1)
    return scores.numpy(), torch.hstack(hidden).numpy(), torch.hstack(cells).numpy()


def fingerprint(network):
    arrays = [*network.state_dict().values(), network.counts]
    return digest([network.words, [each if each is None else each.tolist() for each in arrays]])
