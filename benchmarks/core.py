"""Cold start, and long chains answered, derived and verified: `python benchmarks/core.py`."""

import compileall
import sys
import tempfile
from fractions import Fraction
from pathlib import Path

from workload import command, print_table, python, require

ROOT = Path(__file__).parent.parent
FUEL_GAUGE = ROOT / "derivations" / "fuel_gauge.bn"


def quickest(runs, run, *arguments):
    return min((run(*arguments) for _ in range(runs)), key=lambda result: result[1])


def chain(length):
    rows = (f"P(X{n}=1 | X{n - 1}=1) = 0.9\nP(X{n}=1 | X{n - 1}=0) = 0.2\n" for n in range(2, length + 1))
    return f"P(X1=1) = 0.5\n{''.join(rows)}? P(X1=1 | X{length}=1)\n"


def posterior(length):
    """The chain's answer in closed form, which shares nothing with symbn."""
    settled, memory = Fraction(2, 3), Fraction(7, 10) ** (length - 1)
    after_on, after_off = settled + (1 - settled) * memory, settled - settled * memory
    return after_on / (after_on + after_off)


def cold_start():
    compileall.compile_dir(ROOT / "symbn", quiet=1)  # as installing does, and has done for sympy and networkx
    imports = quickest(7, python, "-c", "import sympy, networkx")[1]
    solving = quickest(7, command, "solve", FUEL_GAUGE)[1]
    print_table(["Fuel gauge, s", "import sympy, networkx, s", "Ratio"], [[solving, imports, solving / imports]])


def chains(folder):
    model, saved, rows = folder / "chain.bn", folder / "chain.json", []

    def report(work, length, *arguments):
        printed, seconds, peak = quickest(3, command, *arguments)
        rows.append([work, length, len(str(posterior(length).denominator)), seconds, peak // 10**6])
        return printed

    for length in (1250, 2500, 5000):
        model.write_text(chain(length))
        answer = report("answer", length, "solve", model, "--answers")
        require(Fraction(answer) == posterior(length), f"the chain of {length}")
    for length in (125, 250, 500):
        model.write_text(chain(length))
        report("derive, check and save", length, "solve", model, "-o", saved)
        report("verify", length, "verify", saved)
    print_table(["Work", "Nodes", "Digits in the answer", "Seconds", "MB"], sorted(rows))


if __name__ == "__main__":
    sys.set_int_max_str_digits(0)
    cold_start()
    with tempfile.TemporaryDirectory() as scratch:
        chains(Path(scratch))
