"""What each further variant of the fuel gauge costs, against starting Python and importing sympy.

usage: python benchmarks/variants.py
"""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from workload import command, print_table, require

SHEET = Path(__file__).parent.parent / "derivations" / "fuel_gauge.bn"
COUNTS = (20, 200)
REPEATS = 5


def importing_sympy():
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, "-c", "import sympy"], check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def making(count):
    """The CPU time of the whole command: each variant's model, checked LaTeX, line of the key and Moodle questions."""
    with tempfile.TemporaryDirectory() as folder:
        _, seconds, _ = command("variants", str(SHEET), "--count", str(count), "--format", "latex", "-o", folder)
        require(len({file.read_text() for file in Path(folder).glob("*.tex")}) == count, "a variant's LaTeX is missing")
    return seconds


def main():
    rounds = [(importing_sympy(), making(1), *map(making, COUNTS)) for _ in range(REPEATS)]
    sympy, first, *totals = map(min, zip(*rounds, strict=True))
    rows = []
    for count, total in zip(COUNTS, totals, strict=True):
        each = (total - first) / (count - 1)
        rows.append([count, total, 1000 * each, 1000 * sympy, each / sympy])
    print_table(["Variants", "Command (s)", "Each further one (ms)", "`import sympy` (ms)", "Ratio"], rows)


if __name__ == "__main__":
    main()
