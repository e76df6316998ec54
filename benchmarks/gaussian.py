"""Linear-Gaussian networks, against inverting I - W with sympy.Matrix in the same run.

Both sides start from a model that is already built, and end on sympy values, which have to be equal. Times are CPU
seconds, the best of a few runs; symbn gets a fresh model each time, so that it remembers nothing.
"""

from __future__ import annotations

import random
import resource
import time
from collections.abc import Callable
from typing import Any

import sympy
from sympy.core.cache import clear_cache

import symbn

RUNS = 5


class Case:
    def __init__(self, weights: sympy.Matrix, offsets: sympy.Matrix, variances: list[Any]) -> None:
        self.weights, self.offsets, self.variances = weights, offsets, variances
        self.names = [f"x{index + 1}" for index in range(len(variances))]

    def model(self) -> symbn.Model:
        means = self.weights * sympy.Matrix(sympy.symbols(self.names)) + self.offsets
        return symbn.network(*map(symbn.gaussian, self.names, means, self.variances))

    def effects(self) -> sympy.Matrix:
        return (sympy.eye(len(self.names)) - self.weights).inv()

    def covariance(self, effects: sympy.Matrix) -> sympy.Matrix:
        return effects * sympy.diag(*self.variances) * effects.T


def rational_case(size: int, parents: int) -> Case:
    chance = random.Random(1)

    def number() -> sympy.Rational:
        return sympy.Rational(chance.choice([-1, 1]) * chance.randint(1, 9), 10)

    weights = sympy.zeros(size)
    for child in range(1, size):
        for parent in chance.sample(range(child), min(parents, child)):
            weights[child, parent] = number()
    return Case(weights, sympy.Matrix([number() for _ in range(size)]), [abs(number()) for _ in range(size)])


def complete_case(size: int) -> Case:
    weights = sympy.Matrix(size, size, lambda i, j: sympy.Symbol(f"w{i + 1}{j + 1}") if j < i else 0)
    return Case(weights, sympy.zeros(size, 1), list(sympy.symbols(f"v1:{size + 1}")))


def timed(prepare: Callable[[], Any], work: Callable[[Any], Any]) -> tuple[float, Any]:
    times = []
    while len(times) < RUNS and sum(times) < 10:
        ready = prepare()
        clear_cache()
        start = time.process_time()
        result = work(ready)
        times.append(time.process_time() - start)
    return min(times), result


def compare(title: str, case: Case, question: str, by_sympy: Callable[[Case], Any]) -> None:
    ours, answer = timed(case.model, lambda model: symbn.answer(model, question))
    theirs, expected = timed(lambda: case, by_sympy)
    assert answer == expected, title
    print(f"| {title} | {ours:.3f} s | {theirs:.2f} s | {theirs / ours:.1f} |", flush=True)


def posterior(case: Case, hidden: list[int], seen: list[int], values: sympy.Matrix) -> tuple[Any, Any]:
    effects = case.effects()
    mean, covariance = effects * case.offsets, case.covariance(effects)
    gain = covariance.extract(hidden, seen) * covariance.extract(seen, seen).inv()
    return (
        mean.extract(hidden, [0]) + gain * (values - mean.extract(seen, [0])),
        covariance.extract(hidden, hidden) - gain * covariance.extract(seen, hidden),
    )


def main() -> None:
    print("| Task | symbn | sympy.Matrix | Times faster |\n|---|---|---|---|")
    for parents in (3, 99):
        case, links = rational_case(100, parents), "3 parents each" if parents == 3 else "complete"
        whole = f"Var([{', '.join(case.names)}])"
        compare(f"Covariance, 100 nodes, {links}", case, whole, lambda case: case.covariance(case.effects()))
        if parents == 3:
            seen = list(range(4, 100, 5))
            hidden = [index for index in range(100) if index not in seen]
            values = sympy.Matrix([index % 7 - 3 for index in seen])
            observed = ", ".join(f"{case.names[index]}={value}" for index, value in zip(seen, values, strict=True))
            question = f"P({', '.join(case.names[index] for index in hidden)} | {observed})"
            compare(
                f"Posterior of 80 given 20, {links}",
                case,
                question,
                lambda case: posterior(case, hidden, seen, values),  # noqa: B023
            )
    case = complete_case(8)
    compare(
        "Symbolic covariance, complete, 8 nodes",
        case,
        f"Var([{', '.join(case.names)}])",
        lambda case: case.covariance(case.effects()).expand(),
    )
    print(f"\nPeak memory, both sides together: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")


if __name__ == "__main__":
    main()
