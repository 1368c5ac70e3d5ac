"""Word-by-word depths as a plain transformers script: MODEL PROBES SENTENCES OUT."""

import csv
import sys
from pathlib import Path

import torch
from safetensors.torch import load_file
from transformers import AutoModel, AutoTokenizer

from syntrace.analysis.stimuli.words import split_words


def main(folder: str, probes: str, sentences: str, out: str) -> None:
    tokenizer, model = AutoTokenizer.from_pretrained(folder), AutoModel.from_pretrained(folder)
    maps = load_file(probes)["maps"].float()
    with Path(sentences).open(encoding="utf-8") as source, Path(out).open("w") as target:
        print("id", "layer", "heard", "position", "depth", sep="\t", file=target)
        for row in csv.DictReader(source, delimiter="\t"):
            words = row["sentence"].split()
            for heard in range(1, len(words) + 1):
                tokens, standing = split_words(words[:heard])
                pieces = tokenizer(tokens, is_split_into_words=True, return_tensors="pt")
                states = torch.cat(model(**pieces, output_hidden_states=True).hidden_states)
                spans = [slice(*pieces.word_to_tokens(token)) for token in standing]
                vectors = torch.stack([states[:, span].mean(1) for span in spans], dim=1)
                for layer, depths in enumerate((vectors @ maps.mT).square().sum(2).tolist()):
                    for position, depth in enumerate(depths, 1):
                        print(row["id"], layer, heard, position, depth, sep="\t", file=target)


if __name__ == "__main__":
    with torch.inference_mode():
        main(*sys.argv[1:])
