"""A study's lesions."""

from syntrace.analysis.analyses.lesion.settings import Lesion
from syntrace.analysis.analyses.rsa.state import RsaStudy
from syntrace.analysis.analyses.stories.state import StoriesStudy


class LesionStudy(RsaStudy, StoriesStudy, frozen=True):
    lesions: tuple[Lesion, ...] = ()

    @property
    def required_roles(self) -> set[str]:
        return super().required_roles | {lesion.role for lesion in self.lesions if lesion.role}

    def renaming_of(self, old: str, new: str) -> dict[str, object]:
        renamed = [
            each.model_copy(
                update={"controls": (*(new if n == old else n for n in each.controls),)}
            )
            for each in self.lesions
        ]
        return super().renaming_of(old, new) | {"lesions": renamed}
