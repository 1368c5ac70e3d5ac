"""The sections that a user can choose for a report."""

from collections.abc import Iterable

from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.core.errors import InputError

FINDINGS, METHODS, REPRODUCING = "Findings", "Methods", "Reproducing"
OF_RESULTS = tuple(dict.fromkeys(each.section for each in Study.analyses() if each.report))
SECTIONS = (FINDINGS, *OF_RESULTS, METHODS, REPRODUCING)
CONTENTS = {
    FINDINGS: "The results in words, with their main figures",
    "Stimuli": "The items, and each measure of them",
    "Surprisal": "Words by condition, against people's data, and in test suites",
    "LSTM": "Agreement, ablation, activity and tree depth",
    "Transformer": "Heads and neurons: ablation, patching, attention and decoding",
    "BERT": "Probes, parse depths and constraints",
    "Words": "Each word's surprisal, frequency and other columns",
    "Brain": "Clusters, RDMs, influence, regressions, response functions and encoding",
    "Lesions": "What a layer's fit, or the effect of surprisal, loses without chosen units",
    "Comparisons": "Two measures, and layers in a region",
    "Planning": "The power curve",
    METHODS: "All that the study ran, with exclusions and references",
    REPRODUCING: "Commands, versions, settings and seeds",
}


def sections_named(names: Iterable[str]) -> list[str]:
    """In the report's order. Case does not matter."""
    asked = [name.strip().lower() for name in names if name.strip()]
    known = [section.lower() for section in SECTIONS]
    choose = f"Choose from {', '.join(known)}."
    if unknown := [name for name in asked if name not in known]:
        raise InputError(f'The report has no section "{unknown[0]}". {choose}')
    if not asked:
        raise InputError(f"The report needs at least one section. {choose}")
    return [section for section in SECTIONS if section.lower() in asked]
