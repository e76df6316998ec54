"""Cold start, and long chains answered, derived and verified: `python benchmarks/core.py`.

Each figure is the CPU time and peak memory of a whole process, the least of several runs.
"""

import os
import subprocess
import sys
import tempfile
from fractions import Fraction
from pathlib import Path

FUEL_GAUGE = Path(__file__).parent.parent / "derivations" / "fuel_gauge.bn"
SYMBN = [sys.executable, "-m", "symbn"]


def measured(command, runs=3):
    """Seconds, megabytes and what was printed."""
    found = []
    for _ in range(runs):
        child = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        printed = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
        assert status == 0, command
        found.append((usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000, printed))
    return min(found)


def chain(length):
    rows = (f"P(X{n}=1 | X{n - 1}=1) = 0.9\nP(X{n}=1 | X{n - 1}=0) = 0.2\n" for n in range(2, length + 1))
    return f"P(X1=1) = 0.5\n{''.join(rows)}? P(X1=1 | X{length}=1)\n"


def posterior(length):
    """The chain's answer in closed form, which shares nothing with symbn."""
    settled, memory = Fraction(2, 3), Fraction(7, 10) ** (length - 1)
    after_on, after_off = settled + (1 - settled) * memory, settled - settled * memory
    return after_on / (after_on + after_off)


def cold_start():
    imports = measured([sys.executable, "-c", "import sympy, networkx"], runs=7)[0]
    solving = measured([*SYMBN, "solve", FUEL_GAUGE], runs=7)[0]
    print(f"Fuel gauge {solving:.2f} s; import sympy, networkx {imports:.2f} s; ratio {solving / imports:.2f}\n")


def chains(folder):
    print("| Work | Nodes | Digits handled | Seconds | MB |\n|---|---|---|---|---|")
    model, saved = folder / "chain.bn", folder / "chain.json"

    def report(work, length, command):
        seconds, megabytes, printed = measured([*SYMBN, *command], runs=2)
        # Step n works on four numbers of about n digits.
        print(f"| {work} | {length:,} | {2 * length**2:,} | {seconds:.2f} | {megabytes:.0f} |", flush=True)
        return printed

    for length in (1250, 2500, 5000):
        model.write_text(chain(length))
        assert Fraction(report("answer", length, ["solve", model, "--answers"])) == posterior(length)
    for length in (125, 250, 500):
        model.write_text(chain(length))
        report("derive, check and save", length, ["solve", model, "-o", saved])
        report("verify", length, ["verify", saved])


if __name__ == "__main__":
    sys.set_int_max_str_digits(0)
    cold_start()
    with tempfile.TemporaryDirectory() as scratch:
        chains(Path(scratch))
