"""Time the searchlight beside mne-rsa, and against itself with other settings."""

import mne
import mne_rsa
import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits
from timing import Timed, arithmetic_limit, report, report_machine, report_threads, require, timed

from syntrace.analysis.brain.anatomy import fsaverage
from syntrace.analysis.brain.rdm import model_rdm
from syntrace.analysis.brain.searchlight import Noise, searchlight
from syntrace.analysis.progress import Progress

ITEMS = 120
PAIRS = ITEMS * (ITEMS - 1) // 2
MIDDLE = 500  # a vertex among patches of about average size


class Workload:
    """Noise under the patches of one stretch of cortex; the time per patch is that of a brain."""

    def __init__(
        self, sources: np.ndarray, centres: int, radius_mm: float, radius_samples: int, times: int
    ) -> None:
        mesh, random = fsaverage(), np.random.default_rng(0)
        white = mesh.surfaces["white"]
        nearest = np.argsort(np.linalg.norm(white[sources] - white[MIDDLE], axis=1))[:centres]
        patches = mesh.within(sources[nearest], radius_mm)[:, sources]
        self.patches = sparse.csr_array(patches[:, np.unique(patches.indices)])
        self.radius = radius_samples
        shape = (ITEMS, self.patches.shape[1], times + 2 * radius_samples)
        self.data = random.standard_normal(shape, np.float32)
        measures = [random.normal(size=(ITEMS, 3)), np.arange(ITEMS) % 2]
        measures += list(random.normal(size=(8, ITEMS)))
        self.models = np.array([model_rdm(measure) for measure in measures])
        self.count = centres * times
        self.size = self.patches.nnz / centres

    def __str__(self) -> str:
        return f"{self.count:,} of {self.size:.0f} vertices x {2 * self.radius + 1} samples"

    def per_patch(self, run: Timed) -> str:
        return f"{1e6 * run.processor / self.count:,.0f} us a patch"

    def syntrace(self, measures: int = 1, noise: Noise = "none", threads: int = 1) -> Timed:
        arguments = (self.data, self.patches, self.radius, self.models[:measures])
        return timed(
            lambda: searchlight(*arguments, noise=noise, threads=threads, progress=Progress()),
            repeats=3,
        )

    def mne_rsa(self) -> Timed:
        members = np.split(self.patches.indices, self.patches.indptr[1:-1])
        data = self.data.astype(np.float64)  # or it would correlate in single precision
        patches = mne_rsa.searchlight(
            data.shape, spatial_radius=members, temporal_radius=self.radius
        )
        return timed(lambda: mne_rsa.rsa_array(data, self.models[0], patches, n_jobs=1))


def beside_peer(work: Workload) -> None:
    report("Patches", str(work))
    ours, theirs = work.syntrace(), work.mne_rsa()
    difference = np.abs(ours.result[0] - theirs.result).max()
    require(difference < 1e-4, f"fits differ from mne-rsa's by {difference}")
    report("mne-rsa", work.per_patch(theirs))
    report("Syntrace", work.per_patch(ours))
    report("Ratio", f"{theirs.processor / ours.processor:.1f}x; fits within {difference:.0e}")
    rate = 2 * PAIRS * work.size * work.data.shape[2] * work.patches.shape[0] / ours.processor
    report("Cross-products, as a share of the limit", f"{rate / arithmetic_limit():.0%}")


def other_settings(work: Workload) -> None:
    report("Patches", str(work))
    plain, whitened = work.syntrace(), work.syntrace(noise="covariance")
    report("Covariance against none", f"{whitened.processor / plain.processor:.2f}x")
    report("Ten measures against one", f"{work.syntrace(10).processor / plain.processor:.2f}x")
    two = work.syntrace(noise="covariance", threads=2)
    require(np.array_equal(two.result, whitened.result), "two threads differ from one")
    report_threads(whitened, two)


def main() -> None:
    mne.set_log_level("error")
    report_machine()
    report("Arithmetic limit of one core", f"{arithmetic_limit() / 1e9:.1f} GFLOP/s")
    mesh = fsaverage()
    all_sources, coarse_sources = np.arange(mesh.count), np.unique(mesh.grids[0])
    beside_peer(Workload(all_sources, 48, radius_mm=10, radius_samples=6, times=121))
    other_settings(Workload(all_sources, 192, radius_mm=10, radius_samples=6, times=121))
    small = Workload(coarse_sources, 320, radius_mm=17, radius_samples=3, times=61)
    report("Patches", str(small))
    report("Three measures, covariance", small.per_patch(small.syntrace(3, "covariance")))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
