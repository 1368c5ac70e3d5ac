"""How much fit is lost with each of many lesions, kept as sums since their maps would not fit."""

import numpy as np
from scipy import sparse

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.stats.clusters import earlier_neighbours, observed_clusters
from syntrace.analysis.stats.verdict import t_threshold


class LossMoments:
    """The mean and the spread over participants, for every vertex, time and lesion."""

    def __init__(self, vertices: int, times: int, lesions: int) -> None:
        self._means, self._scatter = np.zeros((2, vertices, times, lesions), np.float32)

    def add(self, person: int, vertex: int | slice, losses: np.ndarray) -> None:
        """losses: (..., times, lesions). People come in order, from 0; vertices on any thread."""
        step = losses - self._means[vertex]
        self._means[vertex] += step / (person + 1)
        self._scatter[vertex] += step * (losses - self._means[vertex])

    def largest_losses(
        self,
        people: int,
        tested: np.ndarray,
        adjacency: sparse.csr_array,
        vertex_p: float,
        progress: Progress,
        signs: np.ndarray | int = 1,
    ) -> np.ndarray:
        """Each lesion's greatest `cluster_losses`, among its own clusters at the tested points.

        The losses are first multiplied by (vertices, times) `signs`. A lone point has no threshold.
        """
        if tested.size == 1:
            return np.ravel(signs * self._means[0, 0].astype(float))
        edges, largest = earlier_neighbours(adjacency), []
        threshold = t_threshold(vertex_p, people)
        for lesion, _ in progress.each(range(self._means.shape[2])):
            mean = signs * self._means[..., lesion].astype(float)
            scatter = self._scatter[..., lesion]
            varied = np.where(tested & (scatter > 0), scatter, np.nan)
            t = mean / np.sqrt(varied / (people * (people - 1)))
            labels, _masses = observed_clusters(t, threshold, edges)
            largest.append(cluster_losses(labels, mean).max(initial=0))
        return np.array(largest, float)


def cluster_losses(labels: np.ndarray, mean_loss: np.ndarray) -> np.ndarray:
    """The mean loss summed over each cluster. Unlike t, it tells a large loss from a steady one."""
    inside = labels > 0
    return np.bincount(labels[inside], mean_loss[inside], minlength=1)[1:]
