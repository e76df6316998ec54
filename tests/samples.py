from pathlib import Path

ROOT = Path(__file__).parent.parent
GALLERY = ROOT / "derivations"
FUEL_GAUGE = (GALLERY / "fuel_gauge.bn").read_text(encoding="utf-8")
SYMBOLIC_FUEL_GAUGE = (GALLERY / "fuel_gauge_symbolic.bn").read_text(encoding="utf-8")
STUDENT = (GALLERY / "student.bn").read_text(encoding="utf-8")
DICE = "".join(f"{die}: 1, 2, 3, 4, 5, 6\nP({die}) = {', '.join(['1/6'] * 6)}\n" for die in ("D1", "D2", "D3"))


def chain(length):
    rows = (f"P(X{n}=1 | X{n - 1}=1) = 0.9\nP(X{n}=1 | X{n - 1}=0) = 0.2\n" for n in range(2, length + 1))
    return "P(X1=1) = 0.5\n" + "".join(rows)


def expected_answers(source):
    """For each question of a model, what follows its `# =>`, or None."""
    return [line.partition("# =>")[2].strip() or None for line in source.splitlines() if line.startswith("?")]
