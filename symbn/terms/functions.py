"""The built-in functions. A call of any other name is a named factor."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Function:
    arity: int | None
    """None if it takes any number of arguments."""
    latex: str
    """`#` stands for all the arguments with any condition, `#1` for the first, and `@1` for it bracketed if need be."""
    takes: Literal["values", "events", "random"] = "values"
    """Values are ordinary arithmetic. Events read as in `P(...)`. Random arguments hold variables that are not free."""


ELEMENTARY = frozenset({"exp", "log", "sqrt", "pi"})
MOMENTS = frozenset({"E", "Var", "Cov"})

FUNCTIONS = {
    "exp": Function(1, r"\exp(#)"),
    "log": Function(1, r"\ln(#)"),
    "sqrt": Function(1, r"\sqrt{#1}"),
    "pi": Function(0, r"\pi"),
    "logistic": Function(1, r"\sigma(#)"),
    "indicator": Function(1, r"\mathbb{I}[#]"),
    "E": Function(1, r"\mathbb{E}[#]", "random"),
    "Var": Function(1, r"\operatorname{var}[#]", "random"),
    "Cov": Function(2, r"\operatorname{cov}[#]", "random"),
    "density": Function(None, r"p(#)", "events"),
    "do": Function(None, r"\operatorname{do}(#)", "events"),
    "derivative": Function(2, r"\frac{\partial}{\partial #2}\,@1"),
    "root": Function(2, r"\operatorname{root}(#)"),
    # Gaussians
    "N": Function(None, r"\mathcal{N}(#)"),
    "noise": Function(1, r"\epsilon_{#1}", "random"),
    "mean": Function(None, r"\operatorname{mean}(#)", "random"),
    "precision": Function(None, r"\operatorname{prec}[#]", "random"),
    "identity": Function(1, r"I_{#1}"),
    "zeros": Function(2, r"\mathbf{0}_{#1 \times #2}"),
    "blocks": Function(1, r"#1"),
    "transpose": Function(1, r"@1^{\mathsf{T}}"),
    "inverse": Function(1, r"@1^{-1}"),
    "det": Function(1, r"\det @1"),
    # Learning
    "count": Function(None, r"N(#)", "events"),
    "total": Function(1, r"\Sigma(#)", "random"),
    "theta": Function(None, r"\theta_{#}", "events"),
    "score": Function(1, r"m(#)", "random"),
    "beta_function": Function(None, r"\mathrm{B}(#)"),
    "fitted_mean": Function(1, r"\hat{\mu}_{#}", "random"),
    "fitted_weights": Function(1, r"\hat{\mathbf{w}}_{#}", "random"),
    "fitted_variance": Function(1, r"\hat{\sigma}^2_{#}", "random"),
    "normal_gamma": Function(4, r"\operatorname{NG}(#)"),
    "normal_wishart": Function(4, r"\operatorname{NW}(#)"),
    "posterior_mean": Function(None, "m_N", "random"),
    "posterior_variance": Function(None, "v_N", "random"),
    "posterior_strength": Function(None, r"\kappa_N", "random"),
    "posterior_shape": Function(None, "a_N", "random"),
    "posterior_rate": Function(None, "b_N", "random"),
    "posterior_scatter": Function(None, "W_N^{-1}", "random"),
    "posterior_freedom": Function(None, r"\nu_N", "random"),
    "dirichlet": Function(None, r"\operatorname{Dir}(#)"),
    "beta": Function(None, r"\operatorname{Beta}(#)"),
    "gamma": Function(1, r"\Gamma(#)"),
}
