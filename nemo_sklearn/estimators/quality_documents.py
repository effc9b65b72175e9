"""The distinct documents of a training set, and which of them must share an inner fold.

A model that is tested on a copy of a document that it trained on looks better than it is. The stack
would learn to expect such margins, and would then pass over every new document of the copied class.
"""

from dataclasses import dataclass
from typing import Final

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from nemo_sklearn._native import Texts, features

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

_NEAR_COPY: Final = 0.4
"""The least Jaccard similarity of two near copies. One word in five may differ, roughly."""


@dataclass(frozen=True)
class Documents:
    """Training documents that have text and weight, in an order that depends only on them."""

    texts: Texts
    labels: Floats
    """Grades, or positions in the list of classes."""
    weights: Floats
    """Their mean is 1. Exact copies with one label count as one document of their total weight."""
    lengths: Indices
    clusters: Indices
    """Documents with the same number must share a fold."""
    blank: NDArray[np.bool_]
    """Which of all the given rows are blank or null."""

    @classmethod
    def of(
        cls,
        texts: Texts,
        labels: Floats,
        weights: Floats,
        classes: Indices,
        groups: Indices | None,
        threads: int | None,
    ) -> "Documents":
        """Merge copies and cluster near copies. Each of `classes` must reach two folds."""
        digests, lengths, signatures = features.sketch(texts, threads)
        blank = digests == 0
        rows = np.flatnonzero((weights > 0) & ~blank)
        rows = rows[np.lexsort((labels[rows], digests[rows]))]
        is_first = np.ones(len(rows), dtype=bool)
        is_first[1:] = (np.diff(digests[rows]) != 0) | (np.diff(labels[rows]) != 0)
        distinct, position = rows[is_first], np.cumsum(is_first) - 1
        totals = np.bincount(position, weights[rows] / weights.max()).astype(np.float64)

        # A class that is all one text gets two halves of it, to stand in two folds.
        parts = np.where(np.bincount(classes[distinct])[classes[distinct]] == 1, 2, 1)
        position = (np.cumsum(parts) - 1)[position]
        distinct, totals = np.repeat(distinct, parts), np.repeat(totals / parts, parts)

        links = _near_copies(signatures[distinct])
        apart = np.arange(len(distinct))
        if groups is not None:
            # Each group is one more node of the graph, linked to its documents.
            links = np.hstack([links, [position, len(distinct) + groups[rows]]])
            apart = groups[distinct]
        clusters = _components(links, len(distinct))
        # A cluster with most of a class is no set of copies: it is what the class looks like.
        for label in np.unique(classes[distinct]):
            sizes = np.bincount(clusters[classes[distinct] == label])
            if 2 * sizes.max() > sizes.sum():
                clusters = np.where(
                    clusters == sizes.argmax(), clusters.max() + 1 + apart, clusters
                )

        return cls(
            texts.take(distinct),
            labels[distinct],
            totals / totals.mean() if len(totals) else totals,
            lengths[distinct].astype(np.intp),
            np.unique(clusters, return_inverse=True)[1],
            blank,
        )

    def __len__(self) -> int:
        return len(self.labels)

    def folds(self, targets: Floats, strata: Indices, random: np.random.RandomState) -> Indices:
        """Deal the clusters to folds, so that each fold has its share of each stratum.

        There are fewer folds if a stratum has too few clusters for all of them. A fold that lacked
        a class would give that class away: only its models would have seen all of the class.
        """
        sizes = np.bincount(self.clusters)
        means = np.bincount(self.clusters, targets) / sizes
        order = np.lexsort((random.permutation(len(sizes)), -sizes, means))
        reach = [len(np.unique(self.clusters[strata == each])) for each in np.unique(strata)]
        count = max(2, min(features.FOLDS, *reach))
        return (np.argsort(order) % count)[self.clusters]


def _near_copies(signatures: NDArray[np.uint16]) -> Indices:
    """Two rows of positions: the pairs whose MinHash signatures mostly agree.

    Only documents that are neighbours when sorted by one band of the signature are compared, so the
    time grows with the number of documents and not with its square.
    """
    links = [np.empty((2, 0), dtype=np.intp)]
    for band in signatures.view(np.uint32).T:
        order = np.argsort(band, kind="stable")
        keys = band[order]
        at = np.flatnonzero((keys[1:] == keys[:-1]) & (keys[1:] != 0))
        pairs = np.array([order[at], order[at + 1]])
        first, second = signatures[pairs]
        agreeing = np.count_nonzero((first == second) & (first != 0), axis=1)
        links.append(pairs[:, agreeing >= _NEAR_COPY * np.count_nonzero(first | second, axis=1)])
    return np.hstack(links)


def _components(links: Indices, count: int) -> Indices:
    """The connected component of each of the first `count` nodes."""
    size = max(count, links.max(initial=0) + 1)
    graph = sparse.coo_matrix((np.ones(links.shape[1], dtype=bool), tuple(links)), (size, size))
    components: Indices = connected_components(graph, directed=False)[1].astype(np.intp)
    return components[:count]
