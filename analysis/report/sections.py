"""The report's sections, in the page's order. A new one needs only a line here."""

from syntrace.analysis.errors import InputError
from syntrace.analysis.progress import Progress
from syntrace.analysis.report.bert import bert_section
from syntrace.analysis.report.brain import brain_section
from syntrace.analysis.report.comparisons import comparison_section
from syntrace.analysis.report.lesions import lesion_section
from syntrace.analysis.report.lstm import lstm_section
from syntrace.analysis.report.parts import Section
from syntrace.analysis.report.power import power_section
from syntrace.analysis.report.stimuli import stimuli_section
from syntrace.analysis.study.store import ResultStore
from syntrace.analysis.study.survey import Survey

_SECTIONS = (
    ("Stimuli", stimuli_section),
    ("LSTM", lstm_section),
    ("BERT", bert_section),
    ("Brain", brain_section),
    ("Lesions", lesion_section),
    ("Comparisons", comparison_section),
    ("Planning", power_section),
)


def gather(store: ResultStore, survey: Survey, progress: Progress) -> list[Section]:
    sections = []
    for (name, make), part in progress.each(_SECTIONS):
        part.update(0, f"Gathering the results: {name}")
        try:
            sections.append(make(store, survey, part))
        except InputError as error:
            # Such as a file of probes that has gone, which is no reason to lose the others.
            sections.append(Section(name, missing=[f"The {name} section: {error}"]))
    return sections
