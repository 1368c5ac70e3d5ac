"""A word's surprisal under a causal language model, as a measure."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from syntrace.analysis.analyses.measures.word_measure import (
    Found,
    WordMeasure,
    WordRequest,
    heard_prefixes,
    unknown_note,
    word_request,
)
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.memo import Memo
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.settings import setting
from syntrace.analysis.io.files import digest, stamp_of
from syntrace.analysis.io.stored_path import StoredPath
from syntrace.analysis.machine.devices import Placement
from syntrace.analysis.models.lasting_digests import lasting_digest
from syntrace.analysis.models.transformer.hub import fetch_model
from syntrace.analysis.models.transformer.model_files import model_stamps
from syntrace.analysis.stimuli.items import Item

if TYPE_CHECKING:
    from syntrace.analysis.models.transformer.causal import CausalModel

USUAL_MODEL = "openai-community/gpt2"
_MODEL_FILES = (".json", ".txt", ".model", ".safetensors", ".bin")
_GPT2 = re.compile("(openai-community/)?gpt2(-medium|-large|-xl)?|(distilbert/)?distilgpt2")
_models = Memo["CausalModel"]()


class SurprisalMeasure(WordMeasure, frozen=True):
    source: Literal["causal"] = "causal"
    model: str = setting(USUAL_MODEL, "Model", "Its name at huggingface.co.", min_length=1)
    folder: StoredPath | None = setting(None, "Folder", "Read in place of a download.")

    @property
    def origin(self) -> str:
        return f"folder {self.folder.name}" if self.folder else self.model

    @property
    def name(self) -> str:
        return f"Surprisal at {self.role}, {self.origin}"

    @property
    def methods(self) -> str:
        return (
            f"A causal language model ({self.origin}) read each sentence up to {self.role}, after "
            "its start token if it has one. The measure was that word's surprisal in nats, summed "
            "over its pieces, without the punctuation around it."
        )


def request_surprisal(measure: SurprisalMeasure, items: Sequence[Item]) -> WordRequest:
    read = heard_prefixes(items, measure.role)
    identity = _folder_digest(measure.folder) if measure.folder else measure.model

    def load(folder: Path, progress: Progress) -> "CausalModel":
        progress.update(0.5, f"Loading {measure.origin}")
        from syntrace.analysis.models.transformer.causal import CausalModel

        return CausalModel(folder, str(measure.folder or measure.model))

    def find(threads: int, progress: Progress) -> Found:
        folder = measure.folder or fetch_model(measure.model, progress.part(0, 0.5))
        model = _models.get(model_stamps(folder), lambda: load(folder, progress), progress)
        model.use_threads(threads)
        distinct = list({words: item for item, words in read.items()}.items())
        progress.update(0.5, f"{measure.origin} is reading")
        placement = Placement()
        found = {
            words: model.surprisal(words, item, placement, part)
            for (words, item), part in progress.part(0.5, 1).each(distinct)
        }
        unknown = (word for _, words in found.values() for word in words)
        values = {item: found[words][0] for item, words in read.items()}
        return Found(values, [*unknown_note("Read as unknown", unknown), *model.notes])

    # GPT-2's start was always right, so its results keep the keys that they had.
    start = {} if _is_gpt2(measure) else {"the start token": "the tokenizer's"}
    return word_request(items, read, {"the model": identity, **start}, find)


def _is_gpt2(measure: SurprisalMeasure) -> bool:
    """A download goes by its name, since the key must not depend on whether it is here yet."""
    if not measure.folder:
        return bool(_GPT2.fullmatch(measure.model))
    try:
        kind = json.loads((measure.folder / "config.json").read_bytes())["model_type"]
        settings = measure.folder / "tokenizer_config.json"
        named = json.loads(settings.read_bytes()) if settings.is_file() else {}
        return kind == "gpt2" and named.get("tokenizer_class", "GPT2").startswith("GPT2")
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return False  # loading it will say what is wrong


def _folder_digest(folder: Path) -> str:
    if not (folder / "config.json").is_file():
        raise InputError(
            f"{folder} has no config.json. Choose a folder with config.json, the tokenizer's "
            "files and model.safetensors."
        )
    files = sorted(file for file in folder.iterdir() if file.suffix in _MODEL_FILES)
    return digest([(file.name, lasting_digest(stamp_of(file))) for file in files])
