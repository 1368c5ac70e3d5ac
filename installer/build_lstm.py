"""Remake resources/lstm/small.safetensors. model-card.md, beside it, says what the data are.

python installer/build_lstm.py --text wikipedia/*.xz --trees tree-depth/filtered_sentences.txt \
    --agreement agreement/* lstm-published/nounpp.text --checkpoints build/lstm
"""

import argparse
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from random import Random

from syntrace import resources
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.io.tables import read_table
from syntrace.analysis.models.lstm.recipe import Recipe
from syntrace.analysis.models.lstm.texts import default_warm_up, split_text, warm_up_tokens
from syntrace.analysis.stimuli.agreement import read_agreement
from syntrace.analysis.stimuli.grammar import Sampler, default_grammar
from syntrace.analysis.stimuli.grammar_rules import parse_grammar
from syntrace.analysis.stimuli.lexicon import parse_lexicon
from syntrace.analysis.stimuli.templates import (
    default_lexicon,
    default_templates,
    generate_agreement,
    task_names,
)
from syntrace.analysis.stimuli.trees import read_trees

TARGET = Path(__file__).parents[1] / "resources" / "lstm" / "small.safetensors"
SEED = 0
PER_CONDITION = {"nounpp": 6_000, "nounpp_adv": 3_000, "double_subjrel": 300}  # others: 1,000
FROM_GRAMMAR = 50_000
CREDIT = "Trained on English Wikipedia, by its authors (CC BY-SA 3.0), and generated sentences."

# Training draws on a broader grammar than the default, so that rare words get some use.
BROADER_RULES = """
VP[n] -> Have[n] Perfect | Be[n] Manner | Will Planned (0.5) | Gone (0.3) | AdvP Gone (0.3)
Perfect -> Past NP (4) | Past Name | Adv Done (2) | AdvP Done (2) | Gone
Done -> Past NP (4) | Past Name
Manner -> Adv Ongoing | AdvP Ongoing
Planned -> Adv Future | AdvP Future | Intransitive[pl] (0.5)
Ongoing -> Going (0.7)
Have -> has/have
Det[sg] -> a (2)
Noun -> actress/actresses | child/children | painter/painters
Noun[n] -> Kin[n] (14) | Place[n] (12)
Kin -> sibling/siblings | victim/victims
Place -> bike/bikes | cart/carts | chair/chairs | desk/desks | table/tables | window/windows
Name -> "Barbara" | "Bob" | "Jim" | "Pat"
Adj -> ecstatic | huge | joyful | large | miserable
Verb -> amuses/amuse | approves/approve | attacks/attack | bumps/bump | cleans/clean
  | criticizes/criticize | discourages/discourage | engages/engage | fights/fight | knows/know
  | stimulates/stimulate | strikes/strike | thrills/thrill
Past -> amused | approved | attacked | bumped | cleaned | criticized | discouraged | engaged
  | fought | stimulated | struck | terrified | thrilled
Gerund -> amusing | approving | attacking | bumping | cleaning | confusing | criticizing
  | discouraging | engaging | fighting | inspiring | recognizing | remembering | stimulating
  | striking | terrifying | thrilling | understanding
Intransitive -> appears/appear | departs/depart | explodes/explode | falls/fall | vanishes/vanish
Gone -> appeared | arrived | cried | departed | exploded | laughed | left | smiled | vanished
Going -> appearing | arriving | crying | departing | exploding | laughing | leaving | smiling
  | vanishing | waiting
"""


def generated_sentences() -> Iterator[list[str]]:
    """The default templates, each finished with an object, then sentences of the grammar."""
    random, lexicon = Random(0), parse_lexicon(default_lexicon())
    nouns = lexicon["person"] + lexicon["thing"]
    # Any noun may stand anywhere. If subjects had nouns of their own, the model would find the
    # subject by its word, not by its place, and would need no unit to guard its number.
    pooled = " ".join(map("/".join, nouns))
    lexicon_text = f"{default_lexicon()}\nperson: {pooled}\nthing: {pooled}"
    for task in task_names(default_templates()):
        count = PER_CONDITION.get(task, 1_000)
        for item in generate_agreement(default_templates(), lexicon_text, [task], count, 0).items:
            yield [*item.context, item.correct, "the", random.choice(random.choice(nouns)), "."]
    sampler = Sampler(parse_grammar(default_grammar() + BROADER_RULES), seed=0)
    for sentence in filter(None, (sampler.draw() for _ in range(FROM_GRAMMAR))):
        yield [
            word + "n" if word in ("a", "A") and following[0] in "aeiou" else word
            for word, following in pairwise((*sentence.words, "."))
        ] + ["."]


def published_items(agreement: Sequence[Path], trees: Path) -> list[tuple[str, ...]]:
    """Agreement items up to either form of the verb, and whole tree-depth sentences."""
    items = [item for path in agreement for item in read_agreement(path).items]
    beginnings = [(*item.context, verb) for item in items for verb in (item.correct, item.wrong)]
    return beginnings + [sentence.words for sentence in read_trees(trees)]


def own_words() -> set[str]:
    """Of the default lexicon, templates, grammar and warm-up, and of the example stimuli."""
    lexicon, grammar = parse_lexicon(default_lexicon()), parse_grammar(default_grammar())
    words = {form for entries in lexicon.values() for entry in entries for form in entry}
    for item in generate_agreement(default_templates(), default_lexicon(), None, 1, 0).items:
        words.update(item.context)
    words.update(grammar.words, warm_up_tokens(default_warm_up()))
    sampler = Sampler(grammar, seed=0)  # for the capitals that sentences start with
    words.update(drawn.words[0] for _ in range(2000) if (drawn := sampler.draw()))
    for sentence in read_table(resources.FOLDER / "example-stimuli.tsv").texts("sentence"):
        words.update(split_text(sentence)[0])
    return words


def main() -> None:
    from syntrace.analysis.models.lstm.training import train_lstm

    parser = argparse.ArgumentParser(description="Train the bundled LSTM.")
    parser.add_argument("--text", type=Path, nargs="+", required=True, help="Wikipedia's text")
    parser.add_argument("--agreement", type=Path, nargs="+", required=True, help="test items")
    parser.add_argument("--trees", type=Path, required=True, help="the tree-depth test sentences")
    parser.add_argument("--checkpoints", type=Path, required=True, help="a folder to resume from")
    parser.add_argument("--seed", type=int, default=SEED)
    parser.add_argument("--out", type=Path, default=TARGET)
    given = parser.parse_args()
    published = published_items(given.agreement, given.trees)

    def show(step: int, loss: float) -> None:
        if step % 250 == 0:
            print(f"step {step}: loss {loss:.2f}", flush=True)

    card = train_lstm(
        sorted(given.text),
        given.out,
        given.checkpoints,
        Recipe(seed=given.seed),
        Progress(),
        on_loss=show,
        extra_sentences=generated_sentences(),
        required_words=sorted(own_words().union(*published)),
        excluded_beginnings=published,
        card={"credit": CREDIT, "note": "This is not the model of Gulordava et al. (2018)."},
        half_precision=True,
    )
    print(*(f"{name}: {value}" for name, value in card.items()), sep="\n")


if __name__ == "__main__":
    main()
