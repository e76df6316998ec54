"""Fitting 20 variables from CSV against pandas and pgmpy, and the best structure on 10 and 15 variables.

usage: python benchmarks/learning.py

Each fit runs in a fresh process. Times are CPU seconds after the imports, from the file to the tables; memory is the
process's peak. The exit status is 1 if a target is missed or the tables differ.
"""

import json
import logging
import resource
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np

STATES = np.array(["low", "mid", "high"])
CHECKED = "P(x19=high | x17=low, x18=mid)"


def parents_of(index):
    return [other for other in (index - 2, index - 1) if other >= 0]


def write_cases(path, variables, cases, quote=""):
    """From a network in which each variable has three states, and the two before it as its parents."""
    random, columns = np.random.default_rng(1), []
    for index in range(variables):
        rows = random.dirichlet([2] * 3, 9).cumsum(axis=1)
        row = sum(columns[parent] * 3**power for power, parent in enumerate(parents_of(index)))
        columns.append((random.random((cases, 1)) > rows[row][..., :2]).sum(axis=1).astype(np.uint8))
    table, cells = np.array(columns).T, np.array([quote + state + quote for state in STATES])
    with open(path, "w") as file:
        print(",".join(f"x{index}" for index in range(variables)), file=file)
        for start in range(0, cases, 10_000):
            file.writelines(",".join(case) + "\n" for case in cells[table[start : start + 10_000]].tolist())


def model_text(variables):
    lines = [f"x{index}: {', '.join(STATES)}" for index in range(variables)]
    return "\n".join(lines + [f"x{parent} -> x{index}" for index in range(variables) for parent in parents_of(index)])


def fit_with_symbn(path):
    import symbn

    model, fit = symbn.parse(model_text(20)), symbn.fit
    start = time.process_time()
    fitted = fit(model, path)
    return time.process_time() - start, float(symbn.answer(fitted, CHECKED))


def fit_with_pgmpy(path):
    warnings.simplefilter("ignore")
    logging.disable()
    import pandas
    from pgmpy.models import DiscreteBayesianNetwork

    model = DiscreteBayesianNetwork(
        [(f"x{parent}", f"x{index}") for index in range(20) for parent in parents_of(index)]
    )
    start = time.process_time()
    model.fit(pandas.read_csv(path, dtype="category"))
    return time.process_time() - start, float(model.get_cpds("x19").get_value(x19="high", x17="low", x18="mid"))


def search(path, variables):
    import symbn

    model = symbn.fit(symbn.parse(model_text(int(variables))), path, prior="bdeu(1)")
    symbn.answer(model, "P(x0=low)")
    start = time.process_time()
    best = symbn.answer(model, "best structure")
    return time.process_time() - start, len(best.edges)


def measured(job, *arguments):
    command = [sys.executable, __file__, job.__name__, *map(str, arguments)]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def main():
    met, per_case = True, []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "cases.csv")
        print(
            "| Cases of 20 variables | File | symbn | pandas and pgmpy | Ratio | symbn's memory |\n" + "|---" * 6 + "|"
        )
        for cases, quote in ((100_000, ""), (1_000_000, ""), (1_000_000, '"')):
            write_cases(path, 20, cases, quote)
            (ours, value, memory), (theirs, expected, _) = (
                measured(fit_with_symbn, path),
                measured(fit_with_pgmpy, path),
            )
            size = f"{path.stat().st_size / 1e6:.0f} MB{', quoted' if quote else ''}"
            print(f"| {cases:,} | {size} | {ours:.2f} s | {theirs:.2f} s | {ours / theirs:.2f} | {memory:.0f} MB |")
            met = met and ours <= 2 * theirs and memory < 1000 and abs(value - expected) < 1e-12
            per_case.append(ours / cases)
        print(f"\nTime per case, 1,000,000 over 100,000: {per_case[1] / per_case[0]:.2f}\n")
        print("| Variables | Cases | `best structure` | Edges | Memory |\n" + "|---" * 5 + "|")
        for variables, cases in ((10, 1000), (10, 100_000), (15, 1000)):
            write_cases(path, variables, cases)
            seconds, edges, memory = measured(search, path, variables)
            print(f"| {variables} | {cases:,} | {seconds:.2f} s | {edges} | {memory:.0f} MB |")
    return 0 if met and per_case[1] < 1.3 * per_case[0] else 1


if __name__ == "__main__":
    if len(sys.argv) == 1:
        sys.exit(main())
    result = globals()[sys.argv[1]](*sys.argv[2:])
    print(json.dumps([*result, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000]))
