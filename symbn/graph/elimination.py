"""Orders in which to eliminate variables."""

from __future__ import annotations

import heapq
import itertools
import math
from collections.abc import Iterable, Mapping, Sequence

from symbn.limits import Limit


def elimination_order(
    scopes: Iterable[Sequence[str]],
    hidden: Sequence[str],
    sizes: Mapping[str, int],
    limit: Limit,
    first: Sequence[str] = (),
) -> list[str]:
    """`first`, then the rest of `hidden` by weighted min-fill. Refuses as soon as one product is past the limit."""
    neighbours: dict[str, set[str]] = {name: set() for name in hidden}
    for scope in scopes:
        for name in scope:
            neighbours.setdefault(name, set()).update(other for other in scope if other != name)
    position = {name: index for index, name in enumerate(hidden)}

    def cells(name: str) -> int:
        return sizes[name] * math.prod(sizes[other] for other in neighbours[name])

    def cost(name: str) -> tuple[int, int, int]:
        around = neighbours[name]
        if len(around) > 64:  # hopeless until it loses neighbours, and dear to score
            return 1 << 62, len(around), position[name]
        fill = sum(sizes[a] * sizes[b] for a, b in itertools.combinations(around, 2) if b not in neighbours[a])
        return fill, cells(name), position[name]

    order: list[str] = []

    def eliminate(name: str) -> set[str]:
        limit.check(cells(name), f"eliminating {name}")
        order.append(name)
        around = neighbours.pop(name)
        for other in around:
            neighbours[other].discard(name)
            neighbours[other] |= around - {other}
        return around

    for name in first:
        eliminate(name)
    costs = {name: cost(name) for name in hidden if name in neighbours}
    queue = [(score, name) for name, score in costs.items()]
    heapq.heapify(queue)
    while queue:
        score, name = heapq.heappop(queue)
        if costs.get(name) != score:
            continue
        del costs[name]
        around = eliminate(name)
        changed = around.union(*(neighbours[other] for other in around)) if score[0] else around
        for other in changed & costs.keys():
            if (fresh := cost(other)) != costs[other]:
                costs[other] = fresh
                heapq.heappush(queue, (fresh, other))
    return order
