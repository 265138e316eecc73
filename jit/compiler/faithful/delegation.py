"""Makes `yield from` a loop. Its bytecode differs in each Python, so this works on the source."""

import ast
import linecache
import opcode
from types import CodeType, FunctionType

from ...fingerprint import codes_in

_SEND = opcode.opmap["SEND"]


class _Loops(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.stmt:
        if not isinstance(node.value, ast.YieldFrom):
            return node
        item = f"item_{node.lineno}_{node.col_offset}"
        body = ast.Expr(ast.Yield(ast.Name(item, ast.Load())))
        loop = ast.For(ast.Name(item, ast.Store()), node.value.value, [body], [])
        return ast.fix_missing_locations(ast.copy_location(loop, node))


def _code_in(tree: ast.Module, like: CodeType) -> CodeType | None:
    codes = codes_in(compile(tree, like.co_filename, "exec", dont_inherit=True))
    place = like.co_qualname, like.co_firstlineno
    return next((it for it in codes if (it.co_qualname, it.co_firstlineno) == place), None)


def without_delegation(function: FunctionType) -> FunctionType:
    """The function itself if its file is gone, or has changed."""
    code = function.__code__
    if not any(_SEND in it.co_code[::2] for it in codes_in(code)):
        return function
    try:
        tree = ast.parse("".join(linecache.getlines(code.co_filename)))
        if _code_in(tree, code) != code:
            return function
    except (SyntaxError, ValueError):
        return function
    plain = _code_in(_Loops().visit(tree), code) or code
    twin = FunctionType(
        plain, function.__globals__, None, function.__defaults__, function.__closure__
    )
    twin.__kwdefaults__ = function.__kwdefaults__
    return twin
