"""Small plans over the whole simulated cortex: their curves, their fits and their times."""

import time

import numpy as np

from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.analyses.power.settings import PowerSettings
from syntrace.analysis.analyses.power.step import POWER, PowerRequest
from syntrace.analysis.analyses.power.tasks import power_seconds
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.stimuli.measure import Measure

SMALL = PowerSettings(items=24, start_ms=50, end_ms=150, epoch_ms=200)
PLANS = ({"fit": 0.04, "most": 16, "studies": 20}, {"fit": 0.0, "most": 12, "studies": 60})


def main() -> None:
    values = np.random.default_rng(0).standard_normal(SMALL.items)
    measure = Measure("random", [f"{item:02}" for item in range(SMALL.items)], values)
    for plan in PLANS:
        study, began = Study(power=SMALL.model_copy(update=plan)), time.process_time()
        study = study.edited(searchlight={"radius_mm": 10})
        request = PowerRequest(measure, {item: item for item in measure.ids}, study.brain_settings)
        [result] = POWER.run(study.power, [request], 1, Progress())
        print(f"{time.process_time() - began:.0f} s; {power_seconds(study, 1):.0f} s announced")
        print(result.describe_fit())
        print(f"Participants: {result.sizes}; studies: {len(result.found)}")
        print(f"On the effect: {result.found.sum(0)}; anywhere: {result.anywhere.sum(0)}")


if __name__ == "__main__":
    main()
