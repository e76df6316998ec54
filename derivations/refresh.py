"""Writes each sheet's `.tex` and the index. Run it after a change to a sheet or to how solutions look."""

import re
from pathlib import Path

import symbn

GALLERY = Path(__file__).parent
SHEETS = sorted(GALLERY.glob("*.bn"))

INTRODUCTION = """\
# Gallery

Each `.bn` file is a model with its questions, and the `.tex` beside it is what `symbn solve NAME.bn -o NAME.tex`
writes, unedited. `python derivations/refresh.py` rewrites those and this index. [work/](work/) holds input for
`symbn check`.

| Sheet | What it shows | Files |
|---|---|---|
"""


def latex_of(sheet: Path) -> str:
    return symbn.solve(symbn.load(sheet)).latex()


def index() -> str:
    rows = []
    for sheet in SHEETS:
        source = sheet.read_text(encoding="utf-8")
        (title,) = re.findall(r'^title "(.*)"$', source, re.MULTILINE)
        summary = source.splitlines()[0].removeprefix("# ").replace("|", r"\|")
        rows.append(f"| {title} | {summary} | [{sheet.name}]({sheet.name}), [.tex]({sheet.stem}.tex) |\n")
    return INTRODUCTION + "".join(rows)


if __name__ == "__main__":
    for sheet in SHEETS:
        sheet.with_suffix(".tex").write_text(latex_of(sheet), encoding="utf-8")
    (GALLERY / "README.md").write_text(index(), encoding="utf-8")
