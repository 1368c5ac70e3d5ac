"""Measure false positives and recovery on small simulated studies. docs/validation.md reports it.

Each study's outcome is saved as it comes, so a stopped run resumes.
"""

import argparse
import json
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import validation_studies as studies
import validation_verdict as verdict
from threadpoolctl import threadpool_limits
from timing import report, report_machine, summary
from validation_lesions import lesions

from syntrace.analysis.io.files import replacing

# What makes one study, and how many are run.
CASES: dict[str, tuple[Callable[[np.random.Generator], studies.Outcome], int]] = {
    "noise": (verdict.noise, 200),
    "unrelated": (verdict.unrelated, 200),
    "pairs": (verdict.pairs, 200),
    "uneven-sets": (verdict.uneven_sets, 200),
    "latin-square": (verdict.latin_square, 200),
    "control": (verdict.control, 200),
    "equal-measures": (verdict.equal_measures, 200),
    "lesions": (lesions, 200),
    "planted": (verdict.planted, 200),
    "better-measure": (verdict.better_measure, 50),
    "links-noise": (studies.links_in_noise, 100),
    "links-independent": (studies.independent_effects, 80),
    "links-simultaneous": (studies.simultaneous_effects, 40),
    "links-planted": (studies.planted_direction, 40),
}


def outcomes(folder: Path, case: str, count: int, seed: int) -> list[dict]:
    file = folder / f"{case}-seed-{seed}.json"
    found = json.loads(file.read_text()) if file.exists() else []
    for number in range(len(found), count):
        random, before = np.random.default_rng([seed, number, *case.encode()]), time.process_time()
        found.append(CASES[case][0](random) | {"seconds": time.process_time() - before})
        with replacing(file) as temporary:
            temporary.write_text(json.dumps(found))
    return found[:count]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for the outcomes; empty it to measure afresh")
    parser.add_argument("--case", action="append", choices=CASES, help="only this; may be repeated")
    parser.add_argument("--studies", type=int, help="in place of each case's own number")
    parser.add_argument("--seed", type=int, default=1, help="use another to try out a method")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    report_machine()
    for name in arguments.case or CASES:
        study, count = CASES[name]
        print(f"\n{name}: {study.__doc__}", flush=True)
        found = outcomes(arguments.folder, name, arguments.studies or count, arguments.seed)
        for figure in found[0]:
            report(f"  {figure}", summary([each[figure] for each in found]))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
