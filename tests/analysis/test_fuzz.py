"""Damaged input is read or refused with a message: any other exception fails.

For a longer run, set SYNTRACE_FUZZ_RUNS to the number of inputs for each parser.
"""

import io
import os
import re
import zipfile
from contextlib import suppress
from random import Random

import pytest
import torch
from bert_making import tagged
from lstm_making import WORDS, random_network, random_tensors

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.io.tables import read_table, write_table
from syntrace.analysis.models.lstm.checkpoints import open_network
from syntrace.analysis.models.lstm.network import write_network
from syntrace.analysis.models.lstm.texts import read_vocabulary
from syntrace.analysis.models.transformer.treebank import read_treebank
from syntrace.analysis.stimuli.agreement import (
    read_agreement,
)
from syntrace.analysis.stimuli.chart import ChartParser
from syntrace.analysis.stimuli.constraints.corpus import count_corpus
from syntrace.analysis.stimuli.grammar import Sampler
from syntrace.analysis.stimuli.grammar_rules import parse_grammar
from syntrace.analysis.stimuli.items import ItemTable
from syntrace.analysis.stimuli.pasting import paste, read_block, table_to_import
from syntrace.analysis.stimuli.sets import AgreementSet
from syntrace.analysis.stimuli.templates import generate_agreement
from syntrace.analysis.stimuli.trees import read_trees, trees_from_text, trees_to_text

RUNS = int(os.environ.get("SYNTRACE_FUZZ_RUNS", 150))
PIECES = [*" \t\r\n\"',;|[](){}/:#=-_.019\0é²٣\ufeff\x85", "->", "1e999", "9" * 5000, "\\ud800"]

GRAMMAR = (
    'S -> NP[n] VP[n] (2)\nNP[n] -> the N[n] | "Ann"\nN[n] -> a/as\nVP[n] -> is/are\n| VP[n] S'
)
TEMPLATES, LEXICON = "t: The {n 1} {p} {n any}, {v 1}", "n: a/as, b/bs\np: by\nv: is/are # verbs"
TABLE = 'Title\n\nid;sentence;x\n001;"A; ""b"" c.";1,5\n2;The dog ran off.;-1.234,5\n'
TREEBANK = "# a\n" + tagged("dogs/dog/NOUN/2/nsubj ran/run/VERB/0/root/VBN") * 2


def damaged(whole, random):
    """After one to three cuts, insertions, replacements or repeats."""
    for _ in range(random.randint(1, 3)):
        start = random.randrange(len(whole) + 1)
        stop = start + random.choice((0, 1, 1, 1, 2, 8))
        new = random.choice(PIECES) if isinstance(whole, str) else random.randbytes(stop - start)
        copied = whole[random.randrange(len(whole) + 1) :][: random.randint(1, 20)]
        whole = whole[:start] + random.choice((new, new, new, copied, whole[:0])) + whole[stop:]
    return whole


def damaged_within(whole, random):
    """A sound archive with a damaged part, so that the damage gets past the checksums."""
    with zipfile.ZipFile(io.BytesIO(whole)) as old, zipfile.ZipFile(io.BytesIO(), "w") as new:
        wanted = re.compile(r"pkl|sheet1|workbook.xml|Strings")
        chosen, file = random.choice(list(filter(wanted.search, old.namelist()))), new.fp
        for name in old.namelist():
            part = old.read(name)
            if name == chosen and name.endswith("pkl"):
                part = damaged(part, random)
            elif name == chosen:
                part = damaged(part.decode(), random).encode()
            new.writestr(name, part)
    return file.getvalue()


def fuzz(whole, read, path, damage=damaged):
    """The seed that fails is the name of the file that is left."""
    for seed in range(-1, RUNS):
        content = whole if seed < 0 else damage(whole, Random(seed))
        file = path.with_stem(str(seed))
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        if seed < 0:
            read(file)  # the sound file is not refused
        with suppress(InputError):
            read(file)
        file.unlink()


def text_of(path):
    return path.read_bytes().decode()


def check_table(path):
    table = read_table(path)
    assert all(len(row) == len(table.columns) for row in table.rows)
    table.numbers(table.columns[-1])


def check_paste(path):
    block = read_block(text_of(path))
    if block and not table_to_import(ItemTable(), block, 0):
        items = paste(ItemTable(), block, [], 0)
        assert ItemTable.from_tsv(items.to_tsv(), "stored") == items


def check_trees(path):
    sentences = read_trees(path)
    assert all(len(s.words) == len(s.depths) == len(s.brackets) for s in sentences)
    assert trees_from_text(trees_to_text(sentences)) == sentences  # as the study keeps them


def check_grammar(path):
    grammar = parse_grammar(text_of(path))
    if sentence := Sampler(grammar, 0).draw():
        assert ChartParser(grammar).count_parses(sentence.tree.leaves(), Progress()) >= 1


def check_templates(templates, lexicon):
    items = generate_agreement(templates, lexicon, None, 2, 0).items
    assert items
    assert all(item.correct != item.wrong for item in items)


def check_agreement(path):
    items = read_agreement(path).items
    assert AgreementSet.from_text(AgreementSet(items).text.encode().decode(), "t").items == items


TEXTS = {
    "table.csv": (TABLE, check_table),
    "table.tsv": (TABLE.replace(";", "\t"), check_table),
    "pasted.txt": ('id\tsentence\tx\n1\t"The ""dog"" ran."\t2\n', check_paste),
    "trees.txt": ("T\nA dog ran | [_S [_NP a dog ] [_V ran ] ] | 1 2 2\n[_S a ]", check_trees),
    "grammar.txt": (GRAMMAR, check_grammar),
    "templates.txt": (TEMPLATES, lambda path: check_templates(text_of(path), LEXICON)),
    "lexicon.txt": (LEXICON, lambda path: check_templates(TEMPLATES, text_of(path))),
    "pairs.tsv": ("A dog is\tsingular\tcorrect\t1\nA dog are\tsingular\twrong\t1", check_agreement),
    "pairs.csv": ("context,correct,wrong\nA dog,is,are\nDogs,are,is\n", check_agreement),
    "pairs.jsonl": ('{"sentence_good": "A b is", "sentence_bad": "A b are"}', check_agreement),
    "vocab.txt": ("word,n\na,1\nb,0\n", read_vocabulary),
    "vocab.json": ('{"a": 1, "b": 0}', read_vocabulary),
    "probes.conllu": (TREEBANK, read_treebank),
    "counts.conllu": (TREEBANK, lambda path: count_corpus([path], Progress())),
}


@pytest.mark.parametrize("name", TEXTS)
def test_text(tmp_path, name):
    fuzz(*TEXTS[name], tmp_path / name)


@pytest.mark.parametrize("damage", [damaged, damaged_within])
def test_workbooks(tmp_path, damage):
    write_table(path := tmp_path / "t.xlsx", ["id", "x"], [["a", 1.5], ["b", 2]])
    fuzz(path.read_bytes(), check_table, path, damage)


@pytest.mark.parametrize("kind", ["zip", "legacy", "safetensors"])
def test_checkpoints(tmp_path, kind):
    path, vocabulary = tmp_path / "model.pt", tmp_path / "vocab.txt"
    vocabulary.write_text("\n".join(WORDS))
    if kind == "safetensors":
        write_network(path, random_network(), {"seed": "1"})
    else:
        tensors = {key: torch.tensor(value) for key, value in random_tensors(0).items()}
        torch.save(tensors, path, _use_new_zipfile_serialization=kind == "zip")

    def check(file):
        network = open_network(file, None if kind == "safetensors" else vocabulary)
        assert len(network.embedding) == len(network.words) == len(network.output_bias)

    fuzz(path.read_bytes(), check, path, damaged_within if kind == "zip" else damaged)
