import itertools
from pathlib import Path

SAMPLES = Path(__file__).parent / "samples"
WITH_TABLES = ["greenhouse.bif", "quoted.bif", "greenhouse.xmlbif", "greenhouse.net", "greenhouse.xdsl"]
FOREIGN = [*WITH_TABLES, "greenhouse.uai", "greenhouse.dagitty", "greenhouse.txt"]


def sample(name):
    return (SAMPLES / name).read_text(encoding="utf-8")


def entries(network):
    """Every entry, keyed by names alone, so that no order of parents or states matters."""
    found = {}
    for name, node in network.nodes.items():
        family = [network.node(member) for member in (*node.parents, name)]
        for cell in itertools.product(*map(range, node.law.shape)):
            states = frozenset((member.name, member.states[i]) for member, i in zip(family, cell, strict=True))
            found[name, states] = node.law.value(cell)
    return found
