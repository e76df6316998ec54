"""The questions that the benchmarks on real networks ask, and how they are timed."""

import csv
import itertools
import math
import os
import random
import subprocess
import sys
import tempfile
import time

from symbn.model.resolve import resolve
from symbn.syntax.parser import parse_term
from symbn.terms.text import text
from symbn.terms.types import Is, Prob


def plain_queries(folder):
    """For each network in bnlearn/, by name: its file, and each question with its expected answer."""
    found = {}
    with open(folder / "expected.tsv", encoding="utf-8") as table:
        for row in csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE):
            if row["file"].startswith("bnlearn/") and not row["options"] and not row["answer"].startswith("refused"):
                path = folder / row["file"]
                found.setdefault(path.name.split(".")[0], (path, {}))[1][row["question"]] = row["answer"]
    return found


def resolved(network, question):
    return resolve(network, parse_term(question))


def freed_entries(network, question, count):
    """Settings that make parameters of entries that bear on the question: a seeded choice, spread over its tables."""
    generator = random.Random(0)
    observed = {event.variable: event.state for event in question.given}
    by_table = []
    for name in network.ancestors([question.events[0].variable, *observed]):
        parents, entries = network.parents(name), []
        for row in itertools.product(*([observed[p]] if p in observed else network.states(p) for p in parents)):
            state = observed.get(name) or generator.choice(network.states(name))
            entry = Prob((Is(name, state),), tuple(map(Is, parents, row)))
            table, cell = network.locate(entry, {})
            if 0 < table.value(cell) < 1:
                entries.append(entry)
        generator.shuffle(entries)
        by_table.append(entries)
    generator.shuffle(by_table)
    in_turn = (entry for turn in itertools.zip_longest(*by_table) for entry in turn if entry)
    return {text(entry): f"x{number}" for number, entry in enumerate(itertools.islice(in_turn, count), 1)}


def timed(work):
    """The result, and the CPU time in seconds."""
    start = time.process_time()
    result = work()
    return result, time.process_time() - start


def command(*arguments):
    return python("-m", "symbn", *arguments)


def python(*arguments):
    """Run Python in a process of its own. Returns its output, its CPU time, and its peak memory in bytes."""
    with tempfile.TemporaryFile("w+", encoding="utf-8") as output:
        child = subprocess.Popen([sys.executable, *arguments], stdout=output, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        require(status == 0, f"python {' '.join(map(str, arguments[:4]))} failed")
        output.seek(0)
        return (
            output.read(),
            usage.ru_utime + usage.ru_stime,
            usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024),
        )


def require(holds, complaint):
    if not holds:
        sys.exit(f"wrong: {complaint}")


def geometric_mean(numbers):
    logs = list(map(math.log, numbers))
    return math.exp(sum(logs) / len(logs))


def print_table(header, rows):
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(map(_cell, row)), "|")
    print(flush=True)


def _cell(item):
    if isinstance(item, float):
        return f"{item:,.0f}" if item >= 100 else f"{item:.2g}" if item < 1 else f"{item:.1f}"
    return f"{item:,}" if isinstance(item, int) else item
