"""Everyday Python that Numba lacks.

Generator expressions; `any`, `all` and `reversed`; the defaults of `next`, `min` and `max`; `int`
as a dtype; and the `axis` of a reduction.
"""

from collections.abc import Iterable, Iterator
from types import CellType, CodeType, FunctionType
from typing import Any

import numpy as np
from numba.core import compiler, ir
from numba.core.ir_utils import build_definitions

_EXPRESSION = "<genexpr>"


def _any(items: Iterable[Any]) -> bool:
    for item in items:
        if item:
            return True
    return False


def _all(items: Iterable[Any]) -> bool:
    for item in items:
        if not item:
            return False
    return True


def _sum(items: Iterable[Any], start: Any = 0) -> Any:
    total = start
    for item in items:
        total = total + item
    return total


def _next(items: Iterable[Any], default: Any) -> Any:
    for item in items:
        return item
    return default


def _extreme(choose: Any) -> Any:
    def extreme(items: Iterable[Any], default: Any) -> Any:
        found, is_first = default, True
        for item in items:
            found, is_first = item if is_first else choose(found, item), False
        return found

    extreme.__name__ = choose.__name__  # for messages
    return extreme


def _reversed(items: Any) -> Iterator[Any]:
    for index in range(len(items) - 1, -1, -1):
        yield items[index]


def _reversed_range(items: range) -> range:
    last = items.start + (len(items) - 1) * items.step
    return range(last, items.start - items.step, -items.step)


def _lines(array: Any, axis: int) -> Any:
    """The rows or columns that a reduction along `axis` makes one value each."""
    if not -2 <= axis < 2:
        raise IndexError("there is no such axis")
    _, _ = array.shape  # with other than two dimensions, it does not compile
    return array if axis % 2 else array.T


def _along(method: str) -> Any:
    reduce = getattr(np, method)

    def reduce_along(array: Any, axis: int) -> Any:
        lines = _lines(array, axis)
        found = np.full(len(lines), reduce(lines[0]))
        for index in range(1, len(lines)):
            found[index] = reduce(lines[index])
        return found

    reduce_along.__name__ = method  # for messages
    return reduce_along


_FUNCTIONS = {
    "any": (any, _any),
    "all": (all, _all),
    "sum": (sum, _sum),
    "reversed": (reversed, _reversed),
}
_REDUCTIONS = {name: _along(name) for name in ("any", "all", "min", "max", "sum", "count_nonzero")}
_EXTREMES = {choose: _extreme(choose) for choose in (min, max)}
_DTYPES = {"int": np.int64, "bool": np.bool_, "float": np.float64}
_lifted: dict[CodeType, FunctionType] = {}


def translate(function: FunctionType) -> Any:
    """Numba's IR of the function, with these idioms rewritten."""
    code, rewriter = compiler.run_frontend(function), _Rewriter(function)
    for block in code.blocks.values():
        rewriter.rewrite(block)
    code._definitions = build_definitions(code.blocks)
    return code


class _Rewriter:
    """Lambda lifting makes a generator expression a generator function.

    Its one argument is then a tuple: its iterator, and the variables that it uses.
    """

    def __init__(self, function: FunctionType) -> None:
        self._function = function
        self._values: dict[str, Any] = {}  # what each variable was last given, before rewriting
        self._arguments: Any = None  # in a lifted expression
        self._block: Any = None
        self._place: Any = None

    def rewrite(self, block: Any) -> None:
        statements, block.body, self._block = block.body, [], block
        for statement in statements:
            if isinstance(statement, ir.Assign):
                self._place, self._values[statement.target.name] = statement.loc, statement.value
                statement.value = self._rewritten(statement.value)
            block.body.append(statement)

    def _rewritten(self, value: Any) -> Any:
        if isinstance(value, ir.Global) and value.name in _FUNCTIONS:
            built_in, ours = _FUNCTIONS[value.name]
            return ir.Global(value.name, ours, self._place) if value.value is built_in else value
        if _is_expression(value):
            cells = tuple(CellType(None) for _ in value.code.co_freevars)
            lifted = FunctionType(value.code, self._function.__globals__, closure=cells)
            return ir.Global("expression", _lifted.setdefault(value.code, lifted), self._place)
        if isinstance(value, ir.Expr) and value.op == "call":
            self._rewrite_call(value)
        elif self._function.__name__ == _EXPRESSION and isinstance(value, ir.Arg):
            self._arguments = self._variable(value, "arguments")
            return self._item(self._arguments, 0)
        elif self._function.__name__ == _EXPRESSION and isinstance(value, ir.FreeVar):
            return self._item(self._arguments, 1 + value.index)
        return value

    def _rewrite_call(self, call: Any) -> None:
        call.args = [self._as_dtype(variable) for variable in call.args]
        call.kws = [(name, self._as_dtype(variable)) for name, variable in call.kws]
        made: Any = self._values.get(call.func.name)
        is_reduction = _is_operation(made, "getattr") and made.attr in _REDUCTIONS
        keywords = list(dict(call.kws))
        if is_reduction and made.value.name != "self" and keywords == ["axis"]:
            call.args = [made.value] * (not self._holds(made.value, np)) + call.args
            call.func = self._global(_REDUCTIONS[made.attr])
        elif keywords == ["default"] and any(self._holds(call.func, it) for it in _EXTREMES):
            call.func = self._global(_EXTREMES[made.value])
        elif self._holds(call.func, next) and len(call.args) == 2:
            call.func = self._global(_next)
        elif self._holds(call.func, enumerate) and keywords == ["start"]:
            call.args, call.kws = [*call.args, call.kws[0][1]], []
        elif self._holds(call.func, reversed) and len(call.args) == 1:
            items: Any = self._values.get(call.args[0].name)
            if _is_operation(items, "call") and self._holds(items.func, range):
                call.func = self._global(_reversed_range)
        elif _is_expression(made):
            used = [self._item(made.closure, index) for index in range(len(made.code.co_freevars))]
            # With a 0 at the end, since Numba cannot store a tuple of iterators alone.
            items = [*call.args, *map(self._variable, [*used, ir.Const(0, self._place)])]
            call.args = [self._variable(ir.Expr.build_tuple(items, self._place))]

    def _holds(self, variable: Any, value: object) -> bool:
        given = self._values.get(variable.name)
        return isinstance(given, ir.Global) and given.value is value

    def _global(self, value: Any) -> Any:
        return self._variable(ir.Global(value.__name__, value, self._place))

    def _as_dtype(self, variable: Any) -> Any:
        value = self._values.get(variable.name)
        if isinstance(value, ir.Global) and value.name in _DTYPES and type(value.value) is type:
            return self._global(_DTYPES[value.name])
        return variable

    def _variable(self, value: Any, name: str = "$lifted") -> Any:
        variable = self._block.scope.redefine(name, self._place)
        self._block.body.append(ir.Assign(value, variable, self._place))
        return variable

    def _item(self, variable: Any, index: int) -> Any:
        constant = self._variable(ir.Const(index, self._place))
        return ir.Expr.static_getitem(variable, index, constant, self._place)


def _is_operation(value: Any, name: str) -> bool:
    return isinstance(value, ir.Expr) and value.op == name


def _is_expression(value: Any) -> bool:
    return _is_operation(value, "make_function") and value.code.co_name == _EXPRESSION
