"""Kernels that turn sampled partitions into one partition and its uncertainty.

Unless a kernel says otherwise, samples are laid out as `[use, sample]`, and
`overlap[sample, their sense, our sense]` counts shared uses.
"""

import numpy as np

from wuglab.arrays import Floats, Ints, number_by_size
from wuglab.kernels import kernel
from wuglab.measures.partitions import rand_from_pairs

MAX_OVERLAP_CELLS = 10_000_000
MIN_PAIRS_TO_JOIN = 6
"""Fewer could be errors, which the model has weighed already."""


@kernel
def join_close(partitions: Ints, first: Ints, second: Ints, excess: Floats, cells: Floats) -> None:
    """In each row of `partitions`, join blocks whose pairs across have a mean `excess` of 0 or more.

    `cells[block, block]` is working space for a count and a sum, and arrives as zeros.
    """
    for row in range(len(partitions)):
        labels, kept, joined = partitions[row], 0, 0
        while kept >= 0:
            for edge in range(len(first)):
                one, other = labels[first[edge]], labels[second[edge]]
                cells[min(one, other), max(one, other), 0] += 1
                cells[min(one, other), max(one, other), 1] += excess[edge]
            kept, best = -1, 0.0
            for edge in range(len(first)):
                one, other = labels[first[edge]], labels[second[edge]]
                cell = cells[min(one, other), max(one, other)]
                if one != other and cell[0] >= MIN_PAIRS_TO_JOIN and cell[1] >= best * cell[0]:
                    kept, joined, best = one, other, cell[1] / cell[0]
                cell[0] = cell[1] = 0.0
            for use in range(len(labels) if kept >= 0 else 0):
                if labels[use] == joined:
                    labels[use] = kept


@kernel
def complete(
    samples: Ints, kind: Ints, pseudo: Floats, process: Floats, counts: Floats, uniform: Floats, missing: Ints
) -> None:
    """Give the `missing` uses senses from the prior, one after the other, and close gaps in the numbering.

    `pseudo[sample]` and `process[sample]` hold each sample's kind prior and (strength, discount).
    `counts` is working space, one row per sense: its kinds, then its size and its new number.
    """
    for sample in range(samples.shape[1]):
        strength, discount, total, senses = process[sample, 0], process[sample, 1], 0.0, 0
        for row in range(len(counts)):
            counts[row, -1] = -1
        for column in range(pseudo.shape[1]):
            total += pseudo[sample, column]
        later = 0
        for turn in range(len(samples) + len(missing)):
            use = turn if turn < len(samples) else missing[later]
            if turn >= len(samples):
                prior = pseudo[sample, kind[use]]
                weight = (strength + discount * senses if senses else 1.0) * prior / total
                whole = weight if senses < len(counts) else 0.0
                for old in range(senses):
                    counts[old, -1] = (counts[old, -2] - discount) * (counts[old, kind[use]] + prior)
                    counts[old, -1] /= counts[old, -2] + total
                    whole += counts[old, -1]
                left, sense = uniform[sample, later] * whole, 0
                while sense < min(senses, len(counts) - 1) and left >= counts[sense, -1]:
                    left, sense = left - counts[sense, -1], sense + 1
                later += 1
            elif samples[use, sample] < 0:
                continue
            else:
                if counts[samples[use, sample], -1] < 0:
                    counts[samples[use, sample], -1] = senses
                sense = int(counts[samples[use, sample], -1])
            if sense == senses:
                senses += 1
                for column in range(counts.shape[1] - 1):
                    counts[sense, column] = 0
            counts[sense, kind[use]] += 1
            counts[sense, -2] += 1
            samples[use, sample] = sense


@kernel
def agree(samples: Ints, labels: Ints, overlap: Ints, sizes: Ints, votes: Floats, bar: float) -> None:
    """Move each use to the sense that it shares most with, until none moves (Binder's loss, 1978).

    A pair counts for sharing a sense when more than `bar` of the samples say so.
    """
    count, room = samples.shape[1], len(sizes)
    for use in range(len(labels)):
        sizes[labels[use]] += 1
        for sample in range(count):
            overlap[sample, samples[use, sample], labels[use]] += 1
    for _ in range(20):
        moved = False
        for use in range(len(labels)):
            home = labels[use]
            for sense in range(room):
                votes[sense] = -bar * count * sizes[sense]
            votes[home] += (bar - 1) * count + 1e-6
            for sample in range(count):
                shared = overlap[sample, samples[use, sample]]
                for sense in range(room):
                    votes[sense] += shared[sense]
            best = 0
            for sense in range(room):
                if votes[sense] > votes[best]:
                    best = sense
            if best != home:
                moved, labels[use] = True, best
                sizes[home] -= 1
                sizes[best] += 1
                for sample in range(count):
                    overlap[sample, samples[use, sample], home] -= 1
                    overlap[sample, samples[use, sample], best] += 1
        if not moved:
            break


@kernel
def align(samples: Ints, labels: Ints, overlap: Ints, match: Ints, membership: Floats, pairs: Floats) -> None:
    """Match each sample's senses to ours and count where each use falls; unmatched ones go last.

    Each of our senses claims the sampled sense that holds most of it, and the largest claim wins. `pairs`
    gets, per sample, the number of pairs that share a sense in the sample, and in both partitions.
    `overlap[their sense, our sense]` and `match` are working space.
    """
    theirs, ours = overlap.shape
    for sample in range(samples.shape[1]):
        for use in range(len(labels)):
            if labels[use] >= 0:
                pairs[1, sample] += overlap[samples[use, sample], labels[use]]
                overlap[samples[use, sample], labels[use]] += 1
        for their in range(theirs):
            match[their], size = -1, 0
            for our in range(ours):
                size += overlap[their, our]
            pairs[0, sample] += size * (size - 1) / 2
        for our in range(ours):
            best = 0
            for their in range(theirs):
                if overlap[their, our] > overlap[best, our]:
                    best = their
            if match[best] < 0 or overlap[best, our] > overlap[best, match[best]]:
                match[best] = our
        for use in range(len(labels)):
            membership[use, match[samples[use, sample]]] += 1
            overlap[samples[use, sample], labels[use]] = 0


def compare(samples: Ints, labels: Ints) -> tuple[Floats, Floats]:
    """Each use's membership probabilities in the senses of `labels`, and each sample's ARI with them.

    Uses labelled -1 get probabilities but have no say in the matching; the ARI is then meaningless.
    """
    theirs, ours, count = samples.max(initial=0) + 1, labels.max(initial=0) + 1, samples.shape[1]
    membership, pairs = np.zeros((len(labels), ours + 1)), np.zeros((2, count))
    align(samples, labels, np.zeros((theirs, ours), np.int64), np.empty(theirs, np.int64), membership, pairs)
    sizes = np.bincount(labels[labels >= 0])
    return membership / count, rand_from_pairs(
        float(sizes @ (sizes - 1)) / 2, pairs[0], pairs[1], len(labels)
    )


def consensus(samples: Ints) -> Ints:
    """One partition for all samples, in which every use has its most probable sense."""
    labels = number_by_size(samples[:, -1])
    theirs, room = samples.max(initial=0) + 1, 2 * labels.max(initial=0) + 16
    few = np.ascontiguousarray(samples[:, :: -(-samples.shape[1] * theirs * room // MAX_OVERLAP_CELLS)])
    overlap = np.zeros((few.shape[1], theirs, room), np.int64)
    agree(few, labels, overlap, np.zeros(room, np.int64), np.empty(room), 0.5)
    # Binder's loss isolates a use that is torn between senses, although it surely has one of them.
    for _ in range(2):
        labels = number_by_size(labels)
        labels = compare(samples, labels)[0][:, :-1].argmax(1)
    return number_by_size(labels)
