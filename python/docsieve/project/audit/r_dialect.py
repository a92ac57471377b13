"""R's operators inside a formula's calls, as Python must write them for a column.

Left alone, ``I(x^2)`` would be an exclusive or, and ``I(x > 1 & y)`` would take ``1 & y`` first.
"""

import ast
import re
from functools import reduce

# Python's words have the precedence that R's signs do.
_OPERATORS = {"^": "**", "%in%": " in ", "&": " and ", "|": " or ", "as.factor(": "factor("}
_QUOTED = r"""`[^`]*`|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""
_PARTS = re.compile("|".join([_QUOTED, *map(re.escape, _OPERATORS)]))


def in_python(formula: str) -> str:
    """The formula with its calls rewritten. Outside them, ``^`` still crosses terms.

    >>> in_python("y ~ (a + b)^2 + I(1 + `a^b`^2) + as.factor(year)")
    'y ~ (a + b)^2 + I(1 + `a^b` ** 2) + C(year)'
    >>> in_python("y ~ I(party %in% c('A|B', 'C') & year > 2000)")
    "y ~ I(party.isin(['A|B', 'C']) & (year > 2000))"
    """
    from formulaic.parser.algos import tokenize

    for token in reversed(list(tokenize(formula))):
        if token.kind is token.Kind.PYTHON:
            start = token.source_start
            rest = formula[start:].replace(token.token, _rewritten(token.token), 1)
            formula = formula[:start] + rest
    return formula


def _rewritten(code: str) -> str:
    quoted: dict[str, str] = {}

    def readable(part: re.Match[str]) -> str:
        if part[0].startswith("`"):
            return quoted.setdefault(part[0], f"_quoted_{len(quoted)}_")
        return _OPERATORS.get(part[0], part[0])

    tree = ast.parse(_PARTS.sub(readable, code).strip(), mode="eval")
    code = ast.unparse(_ForColumns().visit(tree))
    for name, stand_in in quoted.items():
        code = code.replace(stand_in, name)
    return code


class _ForColumns(ast.NodeTransformer):
    def visit_BoolOp(self, node: ast.BoolOp) -> ast.expr:
        sign = ast.BitAnd() if isinstance(node.op, ast.And) else ast.BitOr()
        parts: list[ast.expr] = list(map(self.visit, node.values))
        return reduce(lambda left, right: ast.BinOp(left, sign, right), parts)

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        self.generic_visit(node)
        match node:
            case ast.Compare(ops=[ast.In() | ast.NotIn() as sign], comparators=[values]):
                listed = ast.List([values]) if isinstance(values, ast.Constant) else values
                is_in = ast.Call(ast.Attribute(node.left, "isin"), [listed], [])
                return is_in if isinstance(sign, ast.In) else ast.UnaryOp(ast.Invert(), is_in)
        return node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        match node:
            case ast.Call(func=ast.Name(id="c"), keywords=[]):
                return ast.List(node.args)
            case ast.Call(func=ast.Name(id="factor"), args=[_], keywords=[]):
                return ast.Call(ast.Name("C"), node.args, [])
        return node
