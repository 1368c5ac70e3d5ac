"""The public recordings of the real examples, each pinned to a commit and to its files' digests."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_cache_path

from syntrace import resources
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.io.downloads import download_pinned

SITE = "https://raw.githubusercontent.com"


class PinnedFile(NamedTuple):
    name: str
    size: int  # bytes
    sha256: str


def cache_folder() -> Path:
    return user_cache_path("syntrace", appauthor=False) / "example-data"


@dataclass(frozen=True)
class PublicData:
    name: str  # in example-downloads.tsv
    authors: str
    licence: str
    repository: str  # on GitHub
    commit: str
    folder: str  # in the repository

    @cached_property
    def files(self) -> list[PinnedFile]:
        lines = (resources.FOLDER / "example-downloads.tsv").read_text("utf-8").splitlines()
        rows = (line.split("\t") for line in lines)
        return [PinnedFile(name, int(n), sha) for own, name, n, sha in rows if own == self.name]

    @property
    def size(self) -> str:
        return f"{sum(file.size for file in self.files) / 1e6:.1f} MB"

    @property
    def credit(self) -> str:
        return (
            f"The data ({self.size}) are those of {self.authors}, from github.com/"
            f"{self.repository} at commit {self.commit[:10]}. They are no part of Syntrace. "
            f"Licence: {self.licence}."
        )

    def fetch(self, progress: Progress) -> list[Path]:
        """Into the cache, but for the files that are there whole."""
        home = cache_folder() / self.name
        remedy = f"Check the network and try again, or copy the repository's files into {home}."
        for number, (file, part) in enumerate(progress.each(self.files), 1):
            url = f"{SITE}/{self.repository}/{self.commit}/{self.folder}/{file.name}"
            what = f"example's data, file {number} of {len(self.files)}"
            download_pinned(url, home / file.name, file.sha256, what, remedy, part)
        return [home / file.name for file in self.files]


N400_WORDS = PublicData(
    "n400-words",
    "Frank, Otten, Galli and Vigliocco (2015), as shared by Aurnhammer and Frank (2019)",
    "Apache 2.0",
    "caurnhammer/AurnhammerFrank_CogSci2019",
    "50a4b0fc96a6cdaa44738381087573e7b01fcc32",
    "analysis",
)
N400_AVERAGES = PublicData(
    "n400-averages",
    "the NESC 3505 textbook, Neural Data Science",
    "CC BY-NC 4.0, so credit the authors and do not use them commercially",
    "neural-data-science/NESC_3505_textbook",
    "fd994afa297608aa817384ae8f8b4645f9a55902",
    "7-eeg/data/group_data",
)
