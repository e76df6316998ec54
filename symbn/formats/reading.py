"""Which format a text is in, and its reader."""

from __future__ import annotations

import importlib
import re
import unicodedata
from pathlib import PurePath

from symbn.errors import SymbnError
from symbn.model.network import Network

_BY_SUFFIX = {
    ".bif": "bif",
    **dict.fromkeys((".xml", ".xmlbif", ".bifxml"), "xmlbif"),
    **dict.fromkeys((".net", ".hugin", ".oobn"), "hugin"),
    ".xdsl": "xdsl",
    ".uai": "uai",
    ".dagitty": "dagitty",
}
_UNSUPPORTED = {".dne": "Netica's DNE", ".dnet": "Netica's DNE", ".dsl": "GeNIe's old DSL", ".dsc": "Microsoft's DSC"}
_COMMENTS = re.compile(r"(?:\s+|(?://|%|#)[^\n]*|/\*(?s:.*?)\*/)*+")
# No `.bn` model opens in any of these ways. Each group is named after its reader's module.
_OPENING = re.compile(
    r"""(?P<xmlbif><)
    | (?P<bif>(?i:network|variable)\b(?:\s*"[^"\n]*"|[^{}\n"\#:~(]*+)\s*+(?:(?://|/\*)[^\n]*\s*)?\{)
    | (?P<hugin>(?:net|(?:class|(?:discrete\s+|continuous\s+)?node)\s+\w+)\s*+(?:%[^\n]*\s*)?\{)
    | (?P<uai>(?i:BAYES|MARKOV)\s++(?:\#[^\n]*\s*)*+[0-9])
    | (?P<dagitty>(?i:dag|pdag|mag|pag|digraph|graph)\b\s*+\w*\s*\{)
    | (?P<modelstring>\[|"\[[^"\n]*\]\s*\[[^"\n]*\]"\s*\Z)""",
    re.X,
)
_XML_ROOT = re.compile(r"<(?:\w+:)?(bif|smile)[\s>]", re.I)


def suffix_of(file: str) -> str:
    """In lower case, and looking past `.gz`."""
    return PurePath(file.lower().removesuffix(".gz")).suffix


def read_foreign(text: str, file: str, normalise: bool) -> Network | None:
    """The network in another tool's format, or None if the text is to be read as `.bn`."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    text = text.lstrip("\ufeff").rstrip("\x1a")
    name = _format_of(text, suffix_of(file))
    if name is None:
        return None
    if not text.strip():
        raise SymbnError("the file is empty")
    network: Network = importlib.import_module(f"symbn.formats.{name}").read(
        unicodedata.normalize("NFC", text), file, normalise
    )
    return network


def _format_of(text: str, suffix: str) -> str | None:
    """An opening that only one format has outranks the suffix: Weka saves XMLBIF as `.bif`."""
    comments = _COMMENTS.match(text)
    opening = _OPENING.match(text, comments.end() if comments else 0)
    by_suffix = _BY_SUFFIX.get(suffix)
    if opening and opening.lastgroup == "xmlbif":
        root = _XML_ROOT.search(text)
        return "xdsl" if root and root[1].lower() == "smile" else "xmlbif"
    if opening and not (by_suffix and opening.lastgroup == "modelstring"):
        return opening.lastgroup
    if suffix in _UNSUPPORTED:
        raise SymbnError(f"{_UNSUPPORTED[suffix]} format is not read; save the network as BIF, XMLBIF, NET or XDSL")
    return by_suffix
