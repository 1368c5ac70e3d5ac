"""What goes where on the page, given the sections that the user chose."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from syntrace.analysis.report.sections import FINDINGS, OF_RESULTS
from syntrace.analysis.study.report_parts import Exhibit, Finding, Section

MOST_MAIN_FIGURES = 3  # of one section
_FOUND_FIRST = ("Brain", "Lesions", "Comparisons")


class Outline(NamedTuple):
    findings: dict[str, list[Finding]]  # by section
    main: dict[str, list[Exhibit]]  # by section; they stand with the findings
    rest: dict[str, list[Exhibit]]  # of each chosen section that has results
    omitted: list[str]  # the sections that have results, and were not chosen

    @property
    def exhibits(self) -> list[Exhibit]:
        """In the order of the page."""
        return [each for own in (*self.main.values(), *self.rest.values()) for each in own]


def outline_of(sections: Sequence[Section], chosen: Collection[str]) -> Outline:
    """The findings are those of the chosen sections, or of all if no section of results is."""
    filled = [section for section in sections if section.exhibits]
    kept = [section for section in filled if section.name in chosen]
    told = kept if set(chosen) & set(OF_RESULTS) else filled
    told = [section for section in told if section.findings and FINDINGS in chosen]
    told.sort(key=lambda section: section.name not in _FOUND_FIRST)
    main = {section.name: _main_figures(section) for section in told}
    return Outline(
        {section.name: section.findings for section in told},
        main,
        {s.name: [each for each in s.exhibits if each not in main.get(s.name, ())] for s in kept},
        [section.name for section in filled if section.name not in chosen],
    )


def _main_figures(section: Section) -> list[Exhibit]:
    main = (f.exhibit for f in section.findings if f.main and f.exhibit and f.exhibit.plot)
    return list(dict.fromkeys(main))[:MOST_MAIN_FIGURES]
