"""The kinds of word measure that a study can hold, told apart in its file by `source`."""

from typing import Annotated

from pydantic import Field

from syntrace.analysis.steps.bert_measure import HiddenMeasure
from syntrace.analysis.steps.causal_measure import SurprisalMeasure
from syntrace.analysis.steps.control_measure import ControlMeasure
from syntrace.analysis.steps.lstm_measure import LstmMeasure

AnyMeasure = Annotated[
    LstmMeasure | HiddenMeasure | SurprisalMeasure | ControlMeasure, Field(discriminator="source")
]
