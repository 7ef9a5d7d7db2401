"""A certificate that a partition is optimal, or nearly so."""

from wuglab.arrays import Floats, Ints
from wuglab.kernels import kernel


@kernel
def explain_conflicts(
    lists: tuple[Ints, Ints, Ints], labels: Ints, conflicts: Ints, first: Ints, second: Ints,
    slack: Floats, spare: Floats, rows: Ints, work: int,
) -> float:  # fmt: skip
    """The loss that no partition avoids, by packing cycles (Lange, Karrenbauer and Andres 2018).

    Every partition violates some edge of a cycle that has exactly one negative edge. Each of the
    `conflicts`, the edges that `labels` violates, gets such cycles through edges that `labels` satisfies,
    until its `slack` is used up. `spare` holds how much weight each satisfied edge has left to lend.
    The search gives up after looking at `work` edges.
    """
    starts, neighbours, edges = lists
    reached, parent, arrival, queue, beside, last_edge = rows[0], rows[1], rows[2], rows[3], rows[4], rows[5]
    explained, search = 0.0, 0
    for position in range(len(conflicts)):
        source, target = first[conflicts[position]], second[conflicts[position]]
        while slack[position] > 0 and work > 0:
            search += 1
            for arc in range(starts[target], starts[target + 1]):
                other = neighbours[arc]
                if spare[edges[arc]] > 0:
                    beside[other], last_edge[other] = search, edges[arc]
            queue[0], reached[source], head, count, end = source, search, 0, 1, -1
            while head < count and end < 0:
                node = queue[head]
                head += 1
                work -= starts[node + 1] - starts[node]
                for arc in range(starts[node], starts[node + 1]):
                    other = neighbours[arc]
                    # A path crosses from the source's cluster to the target's at most once.
                    onward = labels[other] == labels[node] or labels[other] == labels[target]
                    if onward and reached[other] != search and spare[edges[arc]] > 0:
                        reached[other], parent[other], arrival[other] = search, node, edges[arc]
                        queue[count] = other
                        count += 1
                        if beside[other] == search:
                            end = other
                            break
            if end < 0:
                break
            share, node = min(slack[position], spare[last_edge[end]]), end
            while node != source:
                share, node = min(share, spare[arrival[node]]), parent[node]
            spare[last_edge[end]] -= share
            while end != source:
                spare[arrival[end]] -= share
                end = parent[end]
            slack[position] -= share
            explained += share
    return explained
