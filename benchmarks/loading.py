"""Times `symbn.load` against pgmpy's reader on every file of a folder of networks.

usage: python benchmarks/loading.py FOLDER
"""

import argparse
import gc
import logging
import tempfile
import warnings
from functools import partial
from pathlib import Path

from workload import geometric_mean, print_table, timed

import symbn
from symbn.files import read_text
from symbn.formats.reading import suffix_of

HEADER = ["File", "symbn (ms)", "pgmpy (ms)", "Over pgmpy"]
READERS = {
    ".bif": "BIFReader",
    ".net": "NETReader",
    ".uai": "UAIReader",
    ".xdsl": "XDSLReader",
    **dict.fromkeys((".xml", ".xmlbif", ".bifxml"), "XMLBIFReader"),
}
MOST_REPEATS = 25
SECONDS_A_FILE = 1


def load_times(folder):
    """A row under HEADER for each file that symbn reads and for whose format pgmpy has a reader."""
    rows = []
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
        from pgmpy import readwrite

        logging.getLogger("pgmpy").setLevel(logging.ERROR)
        gc.collect()
        gc.freeze()  # or whichever reader sets off a collection pays for walking all of pgmpy's imports
        for path in sorted(Path(folder).glob("*/*")):
            if reader := READERS.get(suffix_of(path.name)):
                try:
                    symbn.load(path, normalise=True)
                except symbn.SymbnError:
                    continue
                times = _race(path, Path(scratch, "copy"), getattr(readwrite, reader))
                rows.append([f"{path.parent.name}/{path.name}", *times])
        gc.unfreeze()
    return rows


def loading(folder):
    """Prints the table, and returns its lines for a summary: the measure, the target and the figure."""
    rows = load_times(folder)
    print_table(HEADER, rows)
    compared = [row for row in rows if row[3] != "-"]
    worst = max(compared, key=lambda row: row[3])
    return [
        ["Loading time over pgmpy's, on the worst file", "1.0 or less", f"{worst[3]:.2f} ({worst[0]})"],
        [f"The same, geometric mean of {len(compared)} files", "none", geometric_mean(row[3] for row in compared)],
    ]


def _race(path, copy, reader):
    """The least CPU time of each, from a file to a model. pgmpy reads no gzip, so it gets a plain copy."""
    plain = path
    if path.suffix == ".gz":
        plain = copy
        copy.write_text(read_text(path), encoding="utf-8")
    ours, theirs = [], []
    while len(ours) < MOST_REPEATS and sum(ours + theirs) < SECONDS_A_FILE:
        ours.append(timed(partial(symbn.load, path, normalise=True))[1])
        try:
            theirs.append(timed(lambda: reader(str(plain)).get_model())[1])
        except Exception:
            return [1000 * ours[0], "fails", "-"]
    return [1000 * min(ours), 1000 * min(theirs), min(ours) / min(theirs)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    print_table(["Measure", "Target", "Measured"], loading(parser.parse_args().folder))
