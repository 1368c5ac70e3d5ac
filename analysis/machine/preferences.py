"""Choices that belong to this computer and not to a study."""

import os
from pathlib import Path

from platformdirs import user_config_path
from pydantic import ValidationError

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.processor import available_threads
from syntrace.analysis.core.settings import Settings, setting
from syntrace.analysis.io.files import write_text
from syntrace.analysis.io.text_files import read_bytes


class Preferences(Settings, frozen=True, extra="ignore"):
    threads: int = setting(
        0, "Threads", "Processor threads for analyses on this computer.", ge=0, le=1024
    )  # 0 for all
    use_gpu: bool = setting(
        True, "Use the GPU", "Run BERT, training and sweeps on a CUDA GPU, where there is one."
    )
    models_folder: str = setting(
        "", "Shared models", "A folder of models that is looked in first. It may be read-only."
    )
    use_cluster: bool = setting(
        False, "Run on a Dask cluster", "Send the brain analyses of a run to its workers."
    )
    scheduler: str = setting("", "Scheduler", "Its address, as the scheduler prints it.")
    tls_authority: str = setting(
        "", "TLS authority", "The certificate of the authority that signed the cluster's."
    )
    tls_certificate: str = setting("", "TLS certificate", "Yours, signed by that authority.")
    tls_key: str = setting("", "TLS key", "Its private key, unless the certificate holds it.")

    @property
    def usable_threads(self) -> int:
        return min(self.threads or available_threads(), available_threads())

    @property
    def chosen_scheduler(self) -> str | None:
        """Where the window sends its runs. Commands go by their flag alone."""
        return self.scheduler if self.use_cluster else None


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
    write_text(preferences_file(), preferences.model_dump_json(indent=2))
