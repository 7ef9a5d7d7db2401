"""The default model's predictions: an average over the posterior of a categorical block model.

Each use has one of a few classes, with a symmetric Dirichlet prior on their shares. Each pair of classes has
its own distribution over the scale. Its Dirichlet prior is the word's overall distribution, tilted up inside
a class and down between two, so thin cells borrow from the word. Each class also has a distribution over
how often its uses were judged: studies return to the uses that are hard to place, so that number tells
something about a use. Where it tells nothing, the classes learn the same distribution.
The priors were chosen by held-out prediction on half of the paper's 88 graphs.
"""

import math
from dataclasses import dataclass

import numpy as np

from wuglab.arrays import Floats, Ints, adjacency
from wuglab.blocks.families import Coding, cell_counts
from wuglab.data import Word
from wuglab.kernels import kernel

CHAINS, SAMPLES, BURN_IN, THINNING = 8, 30, 60, 4
CLASSES = 8
# Strengths of the priors, in observations.
CLASS_PRIOR, CELL_PRIOR, DEGREE_PRIOR = 4.0, 5.5, 3.0
TILT = 1.5  # log odds that the top of the scale gains over the bottom inside a class, and loses between two
DEGREE_STEP = 1.5  # numbers of edges within this factor count as alike


@dataclass(frozen=True, eq=False, repr=False)
class Ensemble:
    """Posterior samples of the classes, with all that turns them into distributions.

    `samples` is samples x uses, with -1 for uses without an edge; `newcomers` holds the probabilities of
    their classes. `prior` has the pseudo-counts between and inside classes. `first`, `second` and `weight`
    are the edges.
    """

    samples: Ints
    newcomers: Floats
    prior: Floats
    first: Ints
    second: Ints
    weight: Floats

    def distributions(self, coding: Coding) -> Floats:
        """Samples x classes x classes x points of the scale."""
        classes, shares = self.newcomers.shape[1], coding.shares(self.weight)
        counts = np.array([cell_counts(classes, z[self.first], z[self.second], shares) for z in self.samples])
        counts += self.prior[np.eye(classes, dtype=np.int64)]
        return counts / counts.sum(-1, keepdims=True)


def sample_ensemble(word: Word, blocks: Ints, rng: np.random.Generator, samples: int = SAMPLES) -> Ensemble:
    """Half of the chains set out from the fitted `blocks`, and half from random classes."""
    edges, coding = word.graph.edges, Coding("scale", word.scale)
    linked, ends = np.unique(np.concatenate((edges.first, edges.second)), return_inverse=True)
    starts, neighbours, numbers = adjacency(len(linked), *np.split(ends, 2))
    classes = max(CLASSES, int(blocks.max(initial=0)) + 4)

    overall = coding.shares(edges.weight).sum(0) + 0.5
    prior = overall * np.exp(np.outer([-TILT, TILT], np.linspace(0, 1, word.scale.points)))
    prior = CELL_PRIOR * prior / prior.sum(1, keepdims=True) + 0.05
    bands = (np.log(np.diff(starts)) / math.log(DEGREE_STEP)).astype(np.int64)
    band_prior = np.bincount(bands, minlength=1).astype(np.float64) + 0.5
    band_prior *= DEGREE_PRIOR / band_prior.sum()

    graph = starts, neighbours, coding.halves(edges.weight)[numbers], bands
    drawn = np.empty((CHAINS, samples, len(linked)), np.int64)
    newcomers = np.empty((CHAINS, samples, classes))
    for chain in range(CHAINS):
        labels = blocks[linked] if chain % 2 else rng.integers(classes, size=len(linked))
        _gibbs(*graph, prior, band_prior, labels, drawn[chain], newcomers[chain], rng)
    labelled = np.full((CHAINS * samples, len(word.uses)), -1)
    labelled[:, linked] = np.concatenate(drawn)
    newcomers = np.concatenate(newcomers / newcomers.sum(-1, keepdims=True)).round(6)
    return Ensemble(labelled, newcomers, prior, edges.first, edges.second, edges.weight)


@kernel
def _gibbs(
    starts: Ints,
    neighbours: Ints,
    halves: Ints,
    bands: Ints,
    prior: Floats,
    band_prior: Floats,
    labels: Ints,
    drawn: Ints,
    newcomers: Floats,
    rng: np.random.Generator,
) -> None:
    """Draw the cells' distributions and the uses' classes in turn. All else is integrated out."""
    classes, points = newcomers.shape[1], prior.shape[1]
    counts, logs = np.zeros((classes, classes, points)), np.zeros((classes, 2 * points - 1, classes))
    sizes, in_band = np.zeros(classes), np.zeros((len(band_prior), classes))
    scores, gammas = np.zeros(classes), np.zeros(points)
    for use in range(len(labels)):
        sizes[labels[use]] += 1
        in_band[bands[use], labels[use]] += 1
    for sweep in range(-BURN_IN, THINNING * len(drawn)):
        for use in range(len(labels)):
            for edge in range(starts[use], starts[use + 1]):
                if use < neighbours[edge]:
                    one, other = labels[use], labels[neighbours[edge]]
                    counts[max(one, other), min(one, other), halves[edge] // 2] += 0.5
                    counts[max(one, other), min(one, other), (halves[edge] + 1) // 2] += 0.5
        for one in range(classes):
            for other in range(one + 1):
                mass = 0.0
                for point in range(points):
                    shape = counts[one, other, point] + prior[int(one == other), point]
                    gammas[point] = max(rng.standard_gamma(shape), 1e-300)
                    mass += gammas[point]
                    counts[one, other, point] = 0
                for half in range(2 * points - 1):
                    value = math.log(math.sqrt(gammas[half // 2]) * math.sqrt(gammas[(half + 1) // 2]) / mass)
                    logs[one, half, other] = logs[other, half, one] = value
        for use in range(len(labels)):
            band, best, mass = bands[use], -math.inf, 0.0
            sizes[labels[use]] -= 1
            in_band[band, labels[use]] -= 1
            for one in range(classes):
                scores[one] = 0.0
            for edge in range(starts[use], starts[use + 1]):
                across, weight = np.uint64(labels[neighbours[edge]]), np.uint64(halves[edge])
                for one in range(classes):
                    scores[one] += logs[across, weight, one]
            for one in range(classes):
                best = max(best, scores[one])
            for one in range(classes):
                share = (sizes[one] + CLASS_PRIOR / classes) / (sizes[one] + DEGREE_PRIOR)
                mass += share * (in_band[band, one] + band_prior[band]) * math.exp(scores[one] - best)
                scores[one] = mass
            mass *= rng.random()
            choice = 0
            while scores[choice] < mass:
                choice += 1
            labels[use] = choice
            sizes[choice] += 1
            in_band[band, choice] += 1
        if sweep >= 0 and sweep % THINNING == 0:
            for use in range(len(labels)):
                drawn[sweep // THINNING, use] = labels[use]
            for one in range(classes):  # a use without edges is taken for one that was judged once
                share = (sizes[one] + CLASS_PRIOR / classes) / (sizes[one] + DEGREE_PRIOR)
                newcomers[sweep // THINNING, one] = share * (in_band[0, one] + band_prior[0])
