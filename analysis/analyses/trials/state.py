"""What is known of each participant, and which codes stand for a missing value."""

from pydantic import Field, FiniteFloat

from syntrace.analysis.analyses.measures.state import MeasuresStudy


class TrialsStudy(MeasuresStudy, frozen=True):
    # By column, each participant's cell: groups and covariates.
    covariates: dict[str, dict[str, str]] = Field(default={}, exclude_if=lambda given: not given)
    # By a column's qualified name, such as "rt (trial)": numbers that are read as blanks.
    missing_values: dict[str, tuple[FiniteFloat, ...]] = Field(
        default={}, exclude_if=lambda given: not given
    )
