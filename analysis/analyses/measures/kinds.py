"""The kinds of word measure that a study can hold, told apart in its file by `source`."""

from typing import Annotated

from pydantic import Field

from syntrace.analysis.analyses.measures.control import ControlMeasure
from syntrace.analysis.analyses.measures.hidden_state import HiddenMeasure
from syntrace.analysis.analyses.measures.lstm import LstmMeasure
from syntrace.analysis.analyses.measures.surprisal import SurprisalMeasure

AnyMeasure = Annotated[
    LstmMeasure | HiddenMeasure | SurprisalMeasure | ControlMeasure, Field(discriminator="source")
]
