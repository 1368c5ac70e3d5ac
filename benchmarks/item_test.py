"""Time the item test on a piece of the published study, beside the time that it announces."""

import numpy as np
from threadpoolctl import threadpool_limits
from timing import Timed, report, report_machine, timed

from syntrace.analysis.brain.anatomy import fsaverage
from syntrace.analysis.brain.item_cost import item_cost
from syntrace.analysis.brain.item_test import item_test
from syntrace.analysis.progress import Progress

PARTICIPANTS, ITEMS, SOURCES, TIMES, RADIUS, SHUFFLES = 2, 120, 80, 121, 6, 1000


def time_test(shuffles: int) -> Timed:
    mesh, random = fsaverage(), np.random.default_rng(0)
    # Neighbours on the ico-4 grid, which is about as fine as the published one.
    vertices = np.sort(mesh.within(np.array([500]), 60)[:, :2562].indices)
    distances = np.linalg.norm(
        mesh.surfaces["white"][vertices] - mesh.surfaces["white"][500], axis=1
    )
    vertices = np.sort(vertices[distances.argsort()[:SOURCES]])
    data = random.standard_normal((PARTICIPANTS, ITEMS, SOURCES, TIMES + 2 * RADIUS), np.float32)
    patches, adjacency = mesh.patches(vertices, 10), mesh.adjacency(vertices)
    return timed(
        lambda: item_test(
            list(data),
            patches,
            RADIUS,
            random.random(ITEMS),
            adjacency,
            noise="covariance",
            vertex_p=0.01,
            shuffles=shuffles,
            seed=0,
            threads=1,
            progress=Progress(),
        )
    )


def main() -> None:
    report_machine()
    time_test(2)  # compiles
    seconds = time_test(SHUFFLES).processor
    announced = item_cost(PARTICIPANTS, ITEMS, SOURCES, TIMES, SHUFFLES, 0.01).seconds(1)
    report(f"{SHUFFLES:,} shuffles", f"{seconds:.1f} s; announced {announced:.1f} s")
    report("For each patch and time", f"{1000 * seconds / (PARTICIPANTS * SOURCES * TIMES):.2f} ms")
    report("Announced at the published size", item_cost(16, 120, 8196, 121, 1000, 0.01).describe(1))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
