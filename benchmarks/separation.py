"""The verdict on a claim in graphs of 10,000 nodes, against networkx's `is_d_separator`.

Run `python benchmarks/separation.py`. symbn's time includes reading the question; neither includes building the graph.
There is no deep graph with many parallel paths here, because networkx takes exponential time on those.
"""

import random
import sys
import time

import networkx as nx

import symbn

NODES = 10_000
REPEATS = 5
TARGET = 2


def edges_of(shape, chooser):
    if shape == "chain":
        return [(index - 1, index) for index in range(1, NODES)]
    if shape == "polytree":
        pairs = ((chooser.randrange(max(0, index - 10), index), index) for index in range(1, NODES))
        return [pair[:: chooser.choice((1, 1, 1, -1))] for pair in pairs]
    return sorted({(chooser.randrange(index), index) for index in range(1, NODES) for _ in range(3)})


def claims_on(graph, chooser):
    """Far apart with nothing given, with a local Markov statement's parents given, and with 100 at random."""
    first, last = "v0", f"v{NODES - 1}"
    others = [name for name in graph if name not in (first, last)]
    for given in ([], [name for name in graph.predecessors(last) if name != first], chooser.sample(others, 100)):
        yield first, last, given


def best_time(function, *arguments):
    times = []
    for _ in range(REPEATS):
        start = time.process_time()
        result = function(*arguments)
        times.append(time.process_time() - start)
    return bool(result), min(times)


def main():
    chooser, worst = random.Random(0), 0
    print(f"{'graph':9}{'given':>6}  {'verdict':12}{'symbn':>9}{'networkx':>10}{'ratio':>7}")
    for shape in ("chain", "polytree", "random"):
        graph = nx.DiGraph((f"v{parent}", f"v{child}") for parent, child in edges_of(shape, chooser))
        model = symbn.network(*(symbn.discrete(name, parents=list(graph.predecessors(name))) for name in graph))
        for left, right, given in claims_on(graph, chooser):
            question = f"{left} _|_ {right}" + (f" | {', '.join(given)}" if given else "")
            verdict, ours = best_time(symbn.answer, model, question)
            expected, theirs = best_time(nx.is_d_separator, graph, left, right, set(given))
            assert verdict == expected, question
            worst = max(worst, ours / theirs)
            word = "independent" if verdict else "not implied"
            print(f"{shape:9}{len(given):6}  {word:12}{ours * 1e3:6.1f} ms{theirs * 1e3:7.1f} ms{ours / theirs:7.2f}")
    print(f"worst ratio {worst:.2f}, target {TARGET}")
    return worst > TARGET


if __name__ == "__main__":
    sys.exit(main())
