"""Mathematical symbols to a term, as the plain parser would give it. The model's names tell `pq` from `p q`."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from symbn import limits
from symbn.checking.digits import cut_short
from symbn.checking.dots import DOTS, UNCLEAR, filled
from symbn.checking.tex_symbols import Sym
from symbn.checking.tex_tokens import INDEPENDENT
from symbn.checking.vocabulary import Vocabulary
from symbn.errors import SymbnError
from symbn.exact.values import is_operation
from symbn.terms import types as t
from symbn.terms.functions import FUNCTIONS
from symbn.terms.names import read_index
from symbn.terms.numerals import read_decimal
from symbn.terms.text import text
from symbn.terms.walk import depth, subterms, symbols_in

CLOSERS = {"(": ")", "[": "]", "{": "}", "\\{": "\\}"}
PROBABILITY = ("P", "p", "Pr", "Prob")
CALLS = {"E": "E", "var": "Var", "Var": "Var", "V": "Var", "cov": "Cov", "Cov": "Cov", "do": "do", "N": "N"}
CALLS |= {"exp": "exp", "log": "log", "ln": "log", "sigma": "logistic", "I": "indicator", "mean": "mean"}
_COMPARISONS = ("=", "!=", "<", "<=", ">", ">=")
_CONNECTIVES = (("or", "∨"), ("xor", "⊕"), ("and", "∧"))
_BINDERS = {r"\sum": "sum", r"\prod": "product", r"\max": "max"}
_OPEN_A_FACTOR = {*CLOSERS, *_BINDERS, r"\frac", r"\sqrt", r"\bar", r"\hat", r"\tilde", "…"}
_LONGEST_NAME = 60
_END = Sym("sign", "", 0)


def readings(syms: Sequence[Sym], vocabulary: Vocabulary) -> list[t.Term]:
    """`a/b c` is first read as a/(bc), and then as (a/b)c."""
    first = _Parser(syms, vocabulary)
    terms = [first.whole(first.statement)]
    if first.ambiguous:
        second = _Parser(syms, vocabulary, slash_takes_one=True)
        terms.append(second.whole(second.statement))
    limits.NESTING.check(depth(terms[0]), "this line")
    if DOTS in subterms(terms[0]):
        raise SymbnError(UNCLEAR)
    return terms


class _Parser:
    def __init__(self, syms: Sequence[Sym], vocabulary: Vocabulary, slash_takes_one: bool = False) -> None:
        self.syms, self.position = list(syms), 0
        self.vocabulary = vocabulary
        self.slash_takes_one = slash_takes_one
        self.ambiguous = False
        self.depth = self.steps = 0
        self.counters: dict[str, Sym] = {}
        """The value that each index of a sum over a range has, while its body is read."""
        self.in_event = False

    # Symbols

    def peek(self, ahead: int = 0) -> Sym:
        return self.syms[self.position + ahead] if self.position + ahead < len(self.syms) else _END

    def at(self, *signs: str) -> bool:
        return self.peek().kind == "sign" and self.peek().text in signs

    def next(self) -> Sym:
        self.position, self.steps = self.position + 1, self.steps + 1
        if self.steps > len(self.syms):
            limits.CHECKING.check(self.steps * 10, "writing out this line")
        return self.peek(-1)

    def take(self, *signs: str) -> str:
        return self.next().text if self.at(*signs) else ""

    def take_word(self, word: str, sign: str) -> bool:
        return (self.peek()[:2] in (("text", word), ("word", word)) or self.at(sign)) and bool(self.next())

    def expect(self, sign: str) -> None:
        if not self.take(sign):
            raise self.stuck()

    def stuck(self) -> SymbnError:
        found = self.peek()
        if found is _END:
            return SymbnError("it stops short, or lacks a closing bracket")
        if found.text == "," and self.peek(1).kind == "number":
            return SymbnError("write a decimal with a point, or its comma as {,}")
        return SymbnError(f"cannot read `{found.text}`")

    def whole(self, read: Callable[[], t.Term]) -> t.Term:
        term = read()
        if self.peek() is not _END:
            raise self.stuck()
        return term

    # Statements and events

    def statement(self) -> t.Term:
        if any(sym.text.endswith(INDEPENDENT) for sym in self.syms):
            return self.claims()
        if self.syms and self.syms[-1].text == "…" and [sym.kind for sym in self.syms[-2:]] == ["number", "sign"]:
            self.syms.pop()
            return cut_short(self.total())
        items = self.arguments()
        if len(items) > 1 and isinstance(items[-1], t.Number):
            raise SymbnError("write a decimal with a point, or its comma as {,}")
        return items[0] if len(items) == 1 else t.Items(items)

    def claims(self) -> t.Term:
        claims = [self.claim()]
        while self.take(";", "∧") or self.take_word("and", "∧"):
            claims.append(self.claim())
        if self.take("⇒"):
            return t.Implies(tuple(claims), self.claim())
        return claims[0] if len(claims) == 1 else t.Series(tuple(claims))

    def claim(self) -> t.Term:
        start = self.position
        if self.take("("):
            try:
                inner = self.claim()
                self.expect(")")
                return inner
            except SymbnError:
                self.position = start
        self.in_event = True
        left = self.arguments(self.comparison)
        if not (sign := self.take(INDEPENDENT, "not" + INDEPENDENT)):
            raise self.stuck()
        right = self.arguments(self.comparison)
        given = self.arguments(self.comparison) if self.take("|") and not self.take("∅") else ()
        return t.Independent(left, right, given, sign != INDEPENDENT)

    def arguments(self, read: Callable[[], t.Term] | None = None) -> tuple[t.Term, ...]:
        read = read or self.event
        items = [read()]
        while self.take(","):
            if self.at("…") and self.peek(1).text != "," and self.next():
                items.append(DOTS)
            items.append(read())
        return tuple(filled(items))

    def event(self, level: int = 0) -> t.Term:
        if level == len(_CONNECTIVES):
            negations = 0
            while self.peek(1).text not in (")", ",", "|") and (self.take_word("not", "¬") or self.take(r"\sim")):
                negations += 1
            return t.Not(self.comparison()) if negations % 2 else self.comparison()
        operands = [self.event(level + 1)]
        while self.take_word(*_CONNECTIVES[level]):
            operands.append(self.event(level + 1))
        return operands[0] if len(operands) == 1 else t.Logic(_CONNECTIVES[level][0], tuple(operands))

    def comparison(self) -> t.Term:
        if self.in_event and self.at("+") and self.peek(1).kind != "number":
            self.next()
            on = self.total()
            return t.Logic("and", (on,)) if text(on) in self.vocabulary.network else on
        left = self.total()
        if sign := self.take("∈", "∉"):
            self.expect("\\{")
            member = t.In(left, self.arguments())
            self.expect("\\}")
            return member if sign == "∈" else t.Not(member)
        links = []
        while relation := self.take(*_COMPARISONS):
            right = self.state() or self.total()
            links.append(t.Compare(relation, left, right))
            left = right
        return left if not links else links[0] if len(links) == 1 else t.Logic("and", tuple(links))

    def state(self) -> t.Term | None:
        """A state that would not read as an expression, such as `+` or a word that is also a connective."""
        first = self.peek()
        if self.peek(1).text in (")", ",", "|", "]") and (first.kind == "text" or first.text in ("+", "-")):
            return t.Symbol(self.next().text)
        return None

    # Arithmetic

    def total(self) -> t.Term:
        terms = [self.product()]
        while sign := self.take("+", "-"):
            terms.append(self.product() if sign == "+" else t.Neg(self.product()))
        return t.sum_of(filled(terms))

    def product(self) -> t.Term:
        factors = self.run()
        while sign := self.take("*", "/"):
            if sign == "/" or self.take("/"):
                below = self.run()
                self.ambiguous |= len(below) > 1
                split = 1 if self.slash_takes_one else len(below)
                factors = [t.Div(t.product_of(factors), t.product_of(below[:split])), *below[split:]]
            else:
                self.take("*")  # repeated after a line break
                factors += self.run()
        factors = filled(factors)
        return factors[0] if len(factors) == 1 else t.Mul(tuple(factors))

    def run(self) -> list[t.Term]:
        """Factors side by side."""
        negative = False
        while sign := self.take("+", "-"):
            negative ^= sign == "-"
        factors = [self.power()]
        while self.at(*_OPEN_A_FACTOR) or (self.peek().kind != "sign" and self.peek().text not in ("and", "or", "xor")):
            factors.append(self.power())
        return [t.Neg(factors[0]), *factors[1:]] if negative else factors

    def power(self) -> t.Term:
        self.depth += 1
        limits.NESTING.check(self.depth, "this line")
        term = self.atom()
        if self.take("^"):
            exponent = self.argument()
            euler = term == t.Symbol("e") and not self.vocabulary.is_value("e") and not self.in_event
            term = t.Call("exp", (exponent,)) if euler else t.Pow(term, exponent)
        self.depth -= 1
        return term

    def argument(self) -> t.Term:
        """Of a fraction or a power: a group, or one symbol."""
        if self.at("{"):
            return self.group()
        if self.peek().kind == "sign":
            return self.atom()
        return _number(self.next().text) if self.peek().kind == "number" else self.named(self.next().text)

    def group(self) -> t.Term:
        opener = self.next().text
        items = self.arguments()
        inside = t.Div(items[0], self.total()) if self.take(r"\over") else items[0]
        self.expect(CLOSERS[opener])
        return inside if len(items) == 1 else t.Items(items)

    def atom(self) -> t.Term:
        if (
            self.at("{")
            and self.peek(1).kind in ("word", "letter")
            and self.peek(2).text == "}"
            and self.peek(3).text in ("_", "(", "[", "'")
        ):
            self.next()
            return self.name(braced=True)
        if self.peek().kind == "number":
            return self.number()
        if self.peek().kind != "sign" or self.at(r"\bar", r"\hat", r"\tilde"):
            return self.name()
        if self.at(*CLOSERS):
            return self.group()
        if self.take("…"):
            return DOTS
        if self.take(r"\frac"):
            return t.Div(self.argument(), self.argument())
        if self.at(r"\sqrt") and self.peek(1).text != "[" and self.next():
            return t.Call("sqrt", (self.argument(),))
        if binder := self.take(*_BINDERS):
            return self.binder(_BINDERS[binder])
        raise self.stuck()

    def number(self) -> t.Term:
        written = self.next().text + self.take("%")
        ahead = "".join(self.peek(step).text + " " for step in range(7))
        if "." in written and (power := re.match(r"\* 10 \^ (\{ (- )?[0-9]+ \}|[0-9]) ", ahead)):
            self.position += power[0].count(" ")
            written += "e" + re.sub(r"[ {}]", "", power[1])
        return _number(written)

    # Names and calls

    def name(self, braced: bool = False) -> t.Term:
        if accent := self.take(r"\bar", r"\hat", r"\tilde"):
            inner = self.argument()
            spelling = text(inner) + accent[1:] + self.subscript()
            if accent == r"\bar" and self.in_event and not self.vocabulary.known(spelling):
                return t.Not(inner if spelling.endswith("bar") else self.named(spelling.replace("bar", "")))
        else:
            spelling = self.letters() if self.peek().kind == "letter" else self.next().text
            if braced:
                self.expect("}")
            spelling += self.subscript()
        while self.take("'") or self.primed():
            spelling += "'"
        span = re.fullmatch(r"(.+?)[_,](\w+):([\w+-]+)", spelling)
        if span and self.vocabulary.is_sequence(span[1]) and read_index(span[2]) and read_index(span[3]):
            return t.Span(self.vocabulary.sequence(span[1]), span[2], span[3])
        return (
            (self.at("(", "[", "\\{", "{") and self.call(spelling)) or self.function(spelling) or self.named(spelling)
        )

    def primed(self) -> bool:
        if [self.peek(step).text for step in range(2)] == ["^", "'"] or [self.peek(i).text for i in (0, 2)] == [
            "^",
            "'",
        ]:
            self.position += 2 if self.peek(1).text == "'" else 4
            return True
        return False

    def named(self, spelling: str) -> t.Term:
        if spelling in self.counters:
            value = self.counters[spelling]
            return _number(value.text) if value.kind == "number" else t.Symbol(value.text)
        known = self.vocabulary.known(spelling)
        if spelling in ("pi", "π") and not known:
            return t.Call("pi", ())
        return t.Symbol(known or re.sub(r"_(?=[0-9]+$)", "", spelling))

    def letters(self) -> str:
        """The longest run of letters and digits that is a name; else one letter, or in an event the whole word."""
        run = [self.peek().text]
        while len(run) < _LONGEST_NAME and not (sym := self.peek(len(run))).spaced and sym.kind != "text":
            if sym.kind == "sign" and sym.text != r"\_":
                break
            run.append(sym.text.lstrip("\\"))
        for length in range(len(run), 0, -1):
            word, after = "".join(run[:length]), self.peek(length).text
            is_function = (word in CALLS or word in PROBABILITY) and after in CLOSERS
            start, self.position = self.position, self.position + length
            whole = word + self.subscript()
            self.position = start
            known = self.vocabulary.known(whole) or (self.in_event and self.vocabulary.variable_like(whole))
            if (known or is_function or word in self.counters) and (length == len(run) or not self.in_event):
                break
        else:
            is_word = self.in_event or re.fullmatch(r"[^\W\d][0-9]+", "".join(run))
            length = len(run) if is_word else 1
        self.position += length
        return "".join(run[:length])

    def subscript(self) -> str:
        if not self.take("_"):
            return ""
        parts = [self.counters.get(sym.text, sym).text for sym in self.script() if sym.text not in ("{", "}", "_")]
        written = "".join(parts)
        if shift := re.fullmatch(r"([0-9]{1,9})([+-][0-9]{1,9})", written):
            written = str(int(shift[1]) + int(shift[2]))
        return "_" + written

    def script(self) -> list[Sym]:
        if not self.take("{"):
            return [self.next()]
        found, level = [], 1
        while level := level + self.at("{") - self.at("}"):
            if self.peek() is _END:
                raise self.stuck()
            found.append(self.next())
        self.next()
        return found

    def function(self, spelling: str) -> t.Term | None:
        """`\\ln x`, with no brackets."""
        return t.Call("log", (self.power(),)) if spelling == "log" and not self.vocabulary.known("log") else None

    def call(self, spelling: str) -> t.Term | None:
        """None where the bracket opens a product instead, as it does in `p(1 - p)`."""
        name = self.vocabulary.known(spelling) or re.sub(r"_(?=[0-9]+$)", "", spelling)
        is_value, builtin = self.vocabulary.is_value(name), spelling in PROBABILITY or spelling in CALLS
        if name in self.vocabulary.definitions:
            builtin = False
        if not builtin and (is_value or not self.at("(") or spelling in self.counters):
            return None
        start, outside = self.position, self.in_event
        if self.at("{") and self.peek(1).text in ("(", "["):
            self.next()
        elif self.at("{") and spelling not in ("exp", "log"):
            return None
        braced, closer = self.position > start, CLOSERS[self.next().text]
        function = CALLS.get(spelling, "") if builtin else ""
        self.in_event = not function or FUNCTIONS[function].takes == "events"
        arguments = self.arguments()
        self.in_event = True
        given = self.arguments() if self.take("|") and not self.take("∅") else ()
        self.in_event = outside
        self.expect(closer)
        if braced:
            self.expect("}")
        of_the_model = given or not all(map(self.is_number, symbols_in(*arguments)))
        stranger = not builtin and name not in self.vocabulary.definitions
        if not of_the_model and (
            is_value or (stranger and len(arguments) == 1 and is_operation(arguments[0]) and arguments[0].nested)
        ):
            self.position = start
            return None
        if not builtin:
            return t.Factor(name, (*arguments, *given))
        if not function:
            return t.Prob(arguments, given)
        if FUNCTIONS[function].arity not in (None, len(arguments)):
            raise SymbnError(f"{spelling} does not take {len(arguments)} arguments")
        return t.Call(function, arguments, given)

    def is_number(self, name: str) -> bool:
        return self.vocabulary.is_value(name) and name not in self.vocabulary.network

    # Sums

    def binder(self, operator: str) -> t.Term:
        scripts: dict[str, list[Sym]] = {}
        while mark := self.take("_", "^"):
            scripts[mark] = self.script()
        if "_" not in scripts:
            raise SymbnError(f"the {operator} does not say what it runs over")
        below = [
            sym._replace(text=",") if sym.text == "\\\\" else sym for sym in scripts["_"] if sym.text != r"\substack"
        ]
        index = _Parser(below, self.vocabulary)
        index.in_event, index.counters = True, self.counters
        if (member := next((at for at, sym in enumerate(below) if sym.text == "∈"), 0)) and index.peek(
            member + 1
        ).text != "\\{":
            del index.syms[member:]  # a set that is named, such as Val(B), holds every state
        items = index.whole(lambda: t.Items(index.arguments())).children()
        items = items[0].children() if isinstance(items[0], t.Items) else items
        if not (len(items) == 1 and isinstance(items[0], t.In | t.Compare)):
            ranges = [item for item in items if isinstance(item, t.In)]
            names = [item.subject if isinstance(item, t.In) else item for item in items]
            if not all(isinstance(name, t.Symbol) for name in names) or not all(map(self.is_every_state, ranges)):
                raise SymbnError(f"cannot read the range of the {operator}")
            return t.Sum(tuple(symbols_in(*names)), self.product(), operator)
        counter, values = self.range_of(items[0], scripts.get("^"))
        if self.is_every_state(t.In(t.Symbol(counter), tuple(values))):
            return t.Sum((counter,), self.product(), operator)
        if operator == "max" or not values:
            raise SymbnError(f"cannot read the range of the {operator}")
        start, outer = self.position, self.counters
        terms: list[t.Term] = []
        for value in values:
            self.position = start
            if counter in self.vocabulary.network:
                terms.append(t.Sum((counter,), t.Mul((_only(counter, value), self.product()))))
            else:
                self.counters = {
                    **outer,
                    counter: Sym("number" if isinstance(value, t.Number) else "word", text(value), 0),
                }
                terms.append(self.product())
        self.counters = outer
        return t.sum_of(terms) if operator == "sum" else t.product_of(terms)

    def range_of(self, item: t.Term, above: list[Sym] | None) -> tuple[str, Sequence[t.Term]]:
        match item:
            case t.In(t.Symbol(counter), options):
                return counter, options
            case t.Compare("=", t.Symbol(counter), low) if above:
                end = _Parser(above, self.vocabulary)
                end.counters = self.counters
                high = end.whole(end.total)
                return counter, filled([low, DOTS, high]) if low != high else [low]
            case t.Compare("!=", t.Symbol(counter), other) if counter in self.vocabulary.network:
                states = self.vocabulary.network.states(counter)
                if text(other) in states:
                    return counter, [t.Symbol(state) for state in states if state != text(other)]
        raise SymbnError("cannot read the range of the sum")

    def is_every_state(self, item: t.In) -> bool:
        """Whether `b ∈ {0, 1}` runs over all the states of the variable B."""
        variable = self.vocabulary.variable_like(text(item.subject).strip('"'))
        states = self.vocabulary.network.node(variable).states if variable else ()
        return sorted(states) == sorted(text(option).strip('"') for option in item.options)


def _only(variable: str, state: t.Term) -> t.Term:
    return t.Call("indicator", (t.Compare("=", t.Symbol(variable), state),))


def _number(written: str) -> t.Term:
    return t.Number(read_decimal(written), written)
