"""What the report says of the LSTM itself, once the analyses of it have had their turn."""

from syntrace.analysis.analyses.lstm.state import LstmStudy
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted
from syntrace.analysis.study import references
from syntrace.analysis.study.analysis import Analysis
from syntrace.analysis.study.report_parts import Departure, Finding, Section
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore


def _describe_model(
    section: Section, store: ResultStore, standing: StudyStatus[LstmStudy], progress: Progress
) -> None:
    lstm = standing.study.lstm
    if not section.exhibits:
        return
    model = f"the one in {lstm.model.name}" if lstm.model else "Syntrace's own small one"
    warm_up = counted(len(lstm.source.warm_up), "token")
    section.methods.insert(0, f"The LSTM was {model}. It first read a warm-up of {warm_up}.")
    if not lstm.model:
        used = (
            "Syntrace's small model, trained with a penalty that encourages single units to carry "
            "information, so its number units are no evidence about other models"
        )
        section.departures.append(Departure("LSTM", used, "Gulordava et al. (2018), 2 × 650 units"))
        text = "These results are of Syntrace's own small LSTM, and say nothing of other models."
        section.findings.append(Finding(text))
    section.references += [references.LAKRETZ]


class LstmModel(LstmStudy, frozen=True):
    analysis = Analysis("LSTM", report=_describe_model)
