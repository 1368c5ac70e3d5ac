"""What the balance table and the lists know of the design."""

from collections.abc import Sequence

from syntrace.analysis.stimuli.design import Design, design_of
from syntrace.analysis.study.state import BaseStudy


class DesignStudy(BaseStudy, frozen=True):
    # By their condition. None stands for those with "filler" in their name.
    fillers: tuple[str, ...] | None = None

    def design(self, factors: Sequence[str]) -> Design:
        return design_of(self.items, self.sets, factors, self.fillers)
