"""The quick reading of `P(X=x | Y=y)` has to be the grammar's."""

from hypothesis import given, settings
from hypothesis import strategies as st

from symbn.syntax.parser import _lark
from symbn.syntax.shortcut import plain_question

KEYWORDS = ["not", "or", "and", "xor", "in", "by", "for", "P", "sum", "states", "assuming", "e", "E1", "x_", "none"]
quoted = st.text('ab |,=()_#"“\\ 1', min_size=1, max_size=5).map('"{}"'.format)
words = st.sampled_from(KEYWORDS) | st.from_regex(r"[A-Za-z]\w{0,3}", fullmatch=True) | quoted
states = words | st.sampled_from(["0", "007", "12", "1e3", "0.5", "-1"])
events = st.tuples(words, st.sampled_from(["=", " = "]), states).map("".join)
lists = st.lists(events, min_size=1, max_size=3).flatmap(
    lambda items: st.sampled_from([", ".join(items), ",".join(items)])
)
conditions = st.just("") | st.tuples(st.sampled_from(["|", " | ", " |", "| "]), lists).map("".join)


@settings(max_examples=300)
@given(lists, conditions)
def test_the_shortcut_agrees_with_the_grammar(events, condition):
    line = f"P({events}{condition})"
    if (quick := plain_question(line)) is not None:
        assert repr(quick) == repr(_lark().parse(line, "question"))


def test_the_shortcut_takes_plain_questions_only():
    assert plain_question('P(A=1, Age="<30" | B=yes)') == _lark().parse('P(A=1, Age="<30" | B=yes)', "question")
    assert plain_question("P(A | B=yes)") is None
    assert plain_question("P(A=1) by bayes") is None
