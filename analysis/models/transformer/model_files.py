"""Which files in a folder make a Hugging Face model."""

import json
import os
from functools import lru_cache
from pathlib import Path

from syntrace.analysis.io.files import Stamp, stamp_of
from syntrace.analysis.models.shared_models import readable

# In the order in which transformers prefers them. An index names the shards of a large model.
WEIGHTS = (
    *("model.safetensors", "model.safetensors.index.json"),
    *("pytorch_model.bin", "pytorch_model.bin.index.json"),
)
TOKENIZER_SETTINGS = ("tokenizer_config.json", "special_tokens_map.json", "added_tokens.json")
VOCABULARIES = (
    *("tokenizer.json", "vocab.txt", "vocab.json", "spiece.model", "sentencepiece.bpe.model"),
    *("tokenizer.model", "spm.model", "sentencepiece.model"),
)
# What transformers reads: of each row, the files of the first choice that has any.
_READ = (
    [["config.json"]],
    [TOKENIZER_SETTINGS],
    [["tokenizer.json"], ["vocab.*", "merges.txt", "*.model"]],
    [["model*.safetensors*"], ["pytorch_model*.bin*"]],
)


def model_files(folder: Path | None) -> list[Path]:
    """Those that decide a model's numbers. There are none if the model is not there."""
    if not (folder and readable(folder / "config.json")):
        return []
    files: list[Path] = []
    for choices in _READ:
        found = (sorted(f for name in names for f in folder.glob(name)) for names in choices)
        files += next(filter(None, found), [])
    shards = [folder / name for file in files for name in shard_names(file)]  # of any names
    return list(filter(os.path.isfile, dict.fromkeys(files + shards)))


def model_stamps(folder: Path | None) -> tuple[Stamp, ...]:
    return tuple(map(stamp_of, model_files(folder)))


def shard_names(weights: Path) -> list[str]:
    """None unless it is a sound index, whose shards all lie beside it."""
    if not (weights.name.endswith(".index.json") and readable(weights) and weights.is_file()):
        return []
    try:
        names = sorted(set(json.loads(weights.read_bytes())["weight_map"].values()))
        return names if all(Path(name).name == name for name in names) else []
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return []


def lacking(folder: Path) -> str:
    """What keeps the folder from being a whole model; blank if nothing does."""
    if not readable(folder / "config.json"):
        return "config.json"
    if not any(readable(folder / name) for name in VOCABULARIES):
        return "tokenizer.json or other vocabulary"
    weights = next((folder / name for name in WEIGHTS if readable(folder / name)), None)
    if not weights:
        return "model.safetensors or pytorch_model.bin"
    if weights.suffix == ".json" and not shard_names(weights):
        return f"usable list of shards in {weights.name}"
    return next((name for name in shard_names(weights) if not readable(folder / name)), "")


def splits_like_bert(folder: Path) -> bool:
    """Whether the tokenizer cuts at spaces and punctuation, and keeps no trace of the spaces."""
    if readable(file := folder / "tokenizer.json") and file.is_file():
        return _names_berts_splitter(stamp_of(file))
    return readable(folder / "vocab.txt")


@lru_cache(8)
def _names_berts_splitter(tokenizer: Stamp) -> bool:
    return b'"BertPreTokenizer"' in tokenizer.path.read_bytes()
