"""Remake resources/constraints/english.tsv from Wikipedia text, in two steps.

python installer/build_counts.py parse wikipedia/*.xz --into build/parses
python installer/build_counts.py count build/parses/*.conllu.xz

The first needs only spaCy and its en_core_web_sm, and skips the parts that it has finished.
The second needs only Syntrace. So the counting rules can change without parsing again.
"""

import argparse
import lzma
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

TARGET = Path(__file__).parents[1] / "resources" / "constraints" / "english.tsv"
MODEL = "en_core_web_sm"
SHORTEST_PARAGRAPH = 5  # words; shorter lines are titles and headings
PARAGRAPHS_PER_BATCH = 128


def parse(texts: Sequence[Path], folder: Path) -> None:
    import spacy  # type: ignore[import-not-found]

    parser = spacy.load(MODEL, exclude=["ner", "senter"])
    folder.mkdir(parents=True, exist_ok=True)
    for text in texts:
        target = folder / f"{text.name.split('.')[0]}.conllu.xz"
        if target.exists():
            continue
        unfinished = target.with_suffix(".unfinished")
        with lzma.open(unfinished, "wt", encoding="utf-8", preset=0) as file:
            file.write(f"# parser = spaCy {spacy.__version__}, {MODEL} {parser.meta['version']}\n")
            for paragraph in parser.pipe(_paragraphs(text), batch_size=PARAGRAPHS_PER_BATCH):
                file.write("".join(map(_conllu, paragraph.sents)))
        unfinished.replace(target)
        print(target, flush=True)


def _paragraphs(text: Path) -> Iterator[str]:
    opener = lzma.open if text.suffix == ".xz" else open
    with opener(text, "rt", encoding="utf-8") as file:
        for line in file:
            words = line.split()
            if len(words) >= SHORTEST_PARAGRAPH and not line.startswith("<doc"):
                yield " ".join(words)


def _conllu(sentence: Any) -> str:
    lines, before = [], sentence.start - 1
    for number, word in enumerate(sentence, 1):
        head = word.head.i - before if word.head.i != word.i else 0
        tags = f"{word.pos_}\t{word.tag_}\t_"
        lines.append(f"{number}\t{word.text}\t{word.lemma_}\t{tags}\t{head}\t{word.dep_}\t_\t_\n")
    return "".join(lines) + "\n"


def count(parses: Sequence[Path], target: Path) -> None:
    from syntrace.analysis.core.progress import Progress
    from syntrace.analysis.stimuli.constraints.corpus import count_corpus
    from syntrace.analysis.stimuli.constraints.counts import write_counts

    write_counts(target, count_corpus(parses, Progress()))


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    steps = arguments.add_subparsers(dest="step", required=True)
    parsing = steps.add_parser("parse")
    parsing.add_argument("texts", type=Path, nargs="+")
    parsing.add_argument("--into", type=Path, required=True)
    counting = steps.add_parser("count")
    counting.add_argument("parses", type=Path, nargs="+")
    counting.add_argument("--into", type=Path, default=TARGET)
    options = arguments.parse_args()
    if options.step == "parse":
        parse(options.texts, options.into)
    else:
        count(options.parses, options.into)


if __name__ == "__main__":
    main()
