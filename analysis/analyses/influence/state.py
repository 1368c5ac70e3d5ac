"""A study's settings of directed influence."""

from syntrace.analysis.analyses.influence.settings import InfluenceSettings
from syntrace.analysis.analyses.rsa.state import RsaStudy


class InfluenceStudy(RsaStudy, frozen=True):
    influence: InfluenceSettings = InfluenceSettings()
