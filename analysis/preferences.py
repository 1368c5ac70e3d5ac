"""Choices that belong to this computer and not to a study. The window and the commands share them."""

import os
from pathlib import Path

from platformdirs import user_config_path
from pydantic import ValidationError

from syntrace.analysis.errors import InputError
from syntrace.analysis.files import replacing
from syntrace.analysis.settings import Settings, setting
from syntrace.analysis.text_files import read_bytes


class Preferences(Settings, frozen=True, extra="ignore"):
    use_gpu: bool = setting(
        True, "Use the GPU", "Run BERT, training and sweeps on a CUDA GPU, where there is one."
    )
    models_folder: str = setting(
        "", "Shared models", "A folder of models that is looked in first. It may be read-only."
    )


def preferences_file() -> Path:
    named = os.environ.get("SYNTRACE_PREFERENCES")
    return Path(named) if named else user_config_path("Syntrace", False) / "preferences.json"


def read_preferences() -> Preferences:
    if not (file := preferences_file()).exists():
        return Preferences()
    try:
        return Preferences.model_validate_json(read_bytes(file))
    except ValidationError as error:
        raise InputError(
            f"{file} cannot be read: {error.errors()[0]['msg']}. Correct it or delete it."
        ) from error


def write_preferences(preferences: Preferences) -> None:
    with replacing(preferences_file()) as temporary:
        temporary.write_text(preferences.model_dump_json(indent=2), "utf-8")
