"""A regression's formula as text. It may come from a stranger's archive, so it can compute only."""

import ast
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from docsieve.errors import InputError
from docsieve.project.audit.r_dialect import in_python

_BUILT_IN = {"abs", "round"}
_OF_NUMPY = {"where", "isin", "clip", "round", "digitize", "mean", "median", "std", "pi"}
_OF_CONTRASTS = {"treatment", "SAS", "sum", "helmert", "diff", "poly", "custom"}
_OF_A_COLUMN = {"isin", "between", "clip", "round", "abs", "mean", "median", "std", "min", "max"}
_PLAIN = (
    *(ast.Expression, ast.Constant, ast.Name, ast.Load, ast.List, ast.Tuple, ast.keyword),
    *(ast.BinOp, ast.UnaryOp, ast.Compare, ast.operator, ast.unaryop, ast.cmpop),
)


class Formula(NamedTuple):
    """What a model is made of.

    Attributes
    ----------
    variables : all that it uses.
    alone : the predictors that it takes as they are, or as factors.
    outcome : its left side.
    matrices : from a table of the variables, the outcome and the design matrix, with its index.
    compared : each variable that it tests for a value, with that value.
    """

    variables: Sequence[str]
    alone: Sequence[str]
    outcome: str
    matrices: Callable[[pd.DataFrame], tuple[pd.DataFrame, pd.DataFrame]]
    compared: Sequence[tuple[str, object]]

    @classmethod
    def parse(cls, text: str) -> "Formula":
        """From formulaic's syntax, which is close to R's."""
        import formulaic  # slow to import

        def matrices(table: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
            try:
                return tuple(parsed.get_model_matrix(table, context={}, na_action="raise"))
            except (formulaic.errors.FormulaicError, ValueError) as error:
                raise _refusal(error) from error

        try:
            parsed = formulaic.Formula(in_python(str(text)))
        except (formulaic.errors.FormulaicError, SyntaxError) as error:
            raise _refusal(error) from error
        if not hasattr(parsed, "lhs"):
            raise _refusal("it has no outcome before a ~.")
        sides = [parsed.lhs, parsed.rhs]
        if not all(isinstance(side, formulaic.formula.SimpleFormula) for side in sides):
            raise _refusal("it has more than two parts.")
        factors = [factor for side in sides for term in side for factor in term.factors]
        codes = [factor.expr for factor in factors if factor.eval_method.value == "python"]
        for code in codes:
            _check_code(code)
        variables = sorted({name.root for name in parsed.required_variables})
        written = {factor.expr for term in parsed.rhs for factor in term.factors}
        alone = [name for name in variables if written & {name, f"C({name})"}]
        return cls(variables, alone, str(parsed.lhs), matrices, list(_compared(codes)))


def _compared(codes: Sequence[str]) -> Iterator[tuple[str, object]]:
    from formulaic.utils.code import sanitize_variable_names

    for code in codes:
        names: dict[str, str] = {}
        for node in ast.walk(ast.parse(sanitize_variable_names(code, {}, names), mode="eval")):
            match node:
                case ast.Compare(ast.Name(name), [ast.Eq() | ast.NotEq()], values) | ast.Call(
                    ast.Attribute(ast.Name(name), "isin"),
                    [ast.List(values) | ast.Tuple(values)],
                ):
                    given = (one.value for one in values if isinstance(one, ast.Constant))
                    yield from ((names.get(name, name), value) for value in given)


def _refusal(reason: object) -> InputError:
    cause = f"cannot be read: {str(reason).splitlines()[0]}"
    return InputError(cause, 'Write it like "relevant ~ party + year".', argument="formula")


def _check_code(code: str) -> None:
    """formulaic would run any Python."""
    from formulaic.transforms import TRANSFORMS
    from formulaic.utils.code import sanitize_variable_names

    def is_allowed(node: ast.AST) -> bool:
        match node:
            case ast.Call(func=ast.Name(id=name)):
                return name in TRANSFORMS or name in _BUILT_IN
            case ast.Call(func=function):
                return isinstance(function, ast.Attribute)
            case ast.Attribute(value=ast.Name(id="np"), attr=name):
                return name in _OF_NUMPY or isinstance(getattr(np, name, None), np.ufunc)
            case ast.Attribute(value=ast.Name(id="contr"), attr=name):
                return name in _OF_CONTRASTS
            case ast.Attribute(attr=name):
                return name in _OF_A_COLUMN
        return isinstance(node, _PLAIN)

    for node in ast.walk(ast.parse(sanitize_variable_names(code, {}, {}), mode="eval")):
        if not is_allowed(node):
            raise InputError(
                f"cannot use {ast.unparse(node)[:80] or code}. It takes arithmetic, comparisons, "
                "and functions such as C, I, log, poly and np.sqrt.",
                "Add anything else as a column, with {set_metadata()}.",
                kind="formula_code",
                argument="formula",
            )
