"""A study's lesions."""

from syntrace.analysis.analyses.lesion.layer import Lesion
from syntrace.analysis.analyses.rsa.state import RsaStudy


class LesionStudy(RsaStudy, frozen=True):
    lesions: tuple[Lesion, ...] = ()

    @property
    def required_roles(self) -> set[str]:
        return super().required_roles | {lesion.role for lesion in self.lesions}
