"""A path that is absolute in memory, and relative on disk when it lies inside the study folder."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, PlainSerializer, SerializationInfo, ValidationInfo


def _absolute(path: Path, info: ValidationInfo) -> Path:
    return (info.context["folder"] / path if info.context else path).absolute()


def _portable(path: Path, info: SerializationInfo) -> str:
    if info.context and path.is_relative_to(info.context["folder"]):
        return path.relative_to(info.context["folder"]).as_posix()
    return str(path)


StoredPath = Annotated[Path, AfterValidator(_absolute), PlainSerializer(_portable)]
