"""Gathering a study's report, and writing it."""

import base64
import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from numbers import Integral, Real
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, StrictUndefined

from syntrace import resources
from syntrace.analysis.analyses.catalogue import Study, StudyFolder
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted
from syntrace.analysis.plots.matplotlib_renderer import save_plot
from syntrace.analysis.report import provenance
from syntrace.analysis.report.files import PAGE, drafting, slug, write_sheet
from syntrace.analysis.report.outline import outline_of
from syntrace.analysis.report.sections import SECTIONS
from syntrace.analysis.study.report_parts import Departure, Exhibit, Section, Sheet
from syntrace.analysis.study.status import StudyStatus, study_status
from syntrace.analysis.study.store import ResultStore

_FORMATS = ("png", "svg", "pdf")


class Written(NamedTuple):
    page: Path
    figures: int
    left_out: int

    @property
    def summary(self) -> str:
        text = f"The report, with {counted(self.figures, 'figure')}, is {self.page}"
        if self.left_out:
            text += "\nSome results are not in it; it lists them, and why."
        return text


@dataclass(frozen=True)
class _Saved:
    number: int
    picture: str  # the PNG in base 64, if there is a figure
    links: dict[str, str]


def write_report(
    folder: StudyFolder,
    study: Study,
    out: Path,
    progress: Progress,
    chosen: Sequence[str] = SECTIONS,
) -> Written:
    """It runs no step, and never loads BERT."""
    with drafting(out) as draft:
        standing = study_status(folder, study, progress.part(0, 0.05))
        # All of them, so that the tests of a section that was not chosen still count.
        sections = gather(folder.results, standing, progress.part(0.05, 0.3))
        outline = outline_of(sections, chosen)
        saved: dict[Exhibit, _Saved] = {}
        for number, (exhibit, part) in enumerate(progress.part(0.3, 1).each(outline.exhibits), 1):
            part.update(0, f"Drawing {exhibit.title}")
            saved[exhibit] = _save(draft, number, exhibit, part)

        def gathered(part: str) -> list[object]:
            return list(dict.fromkeys(x for section in sections for x in getattr(section, part)))

        departures = [d for section in sections for d in section.departures]
        departures = list(dict.fromkeys([*departures, *provenance.departures(standing)]))
        sheets = {
            "departures": Sheet("departures", Departure._fields, departures, len(departures)),
            "left_out": provenance.left_out(standing),
            "settings": provenance.settings(standing),
            "digests": provenance.digests(standing),
        }
        for sheet in sheets.values():
            write_sheet(draft / "tables" / f"{slug(sheet.name)}.tsv", sheet, False)
        samples = [sample for section in sections for sample in section.samples]
        for sheet, simulated in samples:
            write_sheet(draft / "tables" / f"{slug(sheet.name)}.tsv", sheet, simulated)
        environment = Environment(
            autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
        )
        environment.filters |= {"cell": _cell, "slug": slug}
        template = environment.from_string((resources.FOLDER / "report.jinja").read_text("utf-8"))
        shown = {key for section in sections for each in section.exhibits for key in each.shows}
        page = template.render(
            name=folder.path.name,
            description=study.description,
            today=date.today().isoformat(),
            simulated=standing.simulated,
            chosen=chosen,
            outline=outline,
            saved=saved,
            samples=[sheet for sheet, _ in samples],
            sections=sections,
            stored_methods=provenance.methods(standing, gathered("methods")),
            without_figure=provenance.without_figure(standing, shown),
            exclusions=[*gathered("exclusions"), *provenance.notes(standing)],
            versions=provenance.versions(),
            commands=provenance.commands(folder.path, chosen),
            **{part: gathered(part) for part in ("tests", "missing", "references")},
            **sheets,
        )
        (draft / PAGE).write_text(page, "utf-8", "replace")
        progress.update(1)
    figures = sum(bool(exhibit.plot) for exhibit in saved)
    return Written(out / PAGE, figures, len(sheets["left_out"].rows) + len(gathered("missing")))


def _save(draft: Path, number: int, exhibit: Exhibit, progress: Progress) -> _Saved:
    stem, picture, links = f"{number:02}-{slug(exhibit.title)}".rstrip("-"), "", {}
    if exhibit.plot:
        links = {kind.upper(): f"figures/{stem}.{kind}" for kind in _FORMATS}
        files = [draft / link for link in links.values()]
        save_plot(exhibit.plot, files, progress, exhibit.simulated)
        picture = base64.b64encode(files[0].read_bytes()).decode()
    for sheet in exhibit.sheets:
        progress.check()
        name = links[f"{sheet.name} (TSV)"] = f"tables/{stem}-{slug(sheet.name)}.tsv"
        write_sheet(draft / name, sheet, exhibit.simulated)
    return _Saved(number, picture, links)


def _cell(value: object) -> str:
    if isinstance(value, Integral) or not isinstance(value, Real):
        return str(value)
    number = float(value)
    return "" if math.isnan(number) else f"{number:.4g}" if abs(number) < 9999 else f"{number:.0f}"


def gather(store: ResultStore, standing: StudyStatus, progress: Progress) -> list[Section]:
    sections: dict[str, Section] = {}
    reporting = [analysis for analysis in standing.study.analyses() if analysis.report]
    for analysis, part in progress.each(reporting):
        name = analysis.section
        part.update(0, f"Gathering the results: {name}")
        section = sections.setdefault(name, Section(name))
        # Such as a file of probes that has gone, which is no reason to lose the others.
        with section.attempting(f"The {name} section"):
            analysis.report(section, store, standing, part)
    return list(sections.values())
