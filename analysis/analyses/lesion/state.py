"""A study's lesions."""

from syntrace.analysis.analyses.lesion.layer import Lesion
from syntrace.analysis.analyses.rsa.state import RsaStudy
from syntrace.analysis.effects.state import EffectKey


class LesionStudy(RsaStudy, frozen=True):
    lesions: tuple[Lesion, ...] = ()

    @property
    def lesion_effects(self) -> list[EffectKey]:
        return [EffectKey(each.name, each.epoch) for each in self.lesions]

    @property
    def required_roles(self) -> set[str]:
        return super().required_roles | {lesion.role for lesion in self.lesions}
