"""Everyday Python that Numba lacks.

Inner functions, comprehensions and generator expressions; constant lists and dicts; sets; `any`,
`all`, `reversed` and `sorted`; `key` and `default`; `int` as a dtype; the `axis` of a reduction;
`tolist`; and `ravel` and `np.diag` as views.
"""

import contextlib
import inspect
import operator
from collections.abc import Callable, Iterable, Iterator
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba import types
from numba.core import analysis, compiler, ir, postproc
from numba.core.ir_utils import build_definitions, get_definition, guard
from numpy.lib.stride_tricks import as_strided

from ...constants import is_collection
from ..containers import loader_of
from ..diagnosis import CompileError, refusal
from ..sets import LocalSet, empty_of
from .delegation import without_delegation
from .variables import changing_closures

_CAPTURED = "_captured"  # the first parameter of a lifted function


def closure(function: FunctionType, captured: tuple[Any, ...]) -> Any:
    """The lifted function, with its first argument. compiler/closures.py compiles this."""
    raise NotImplementedError


def any_(items: Iterable[Any]) -> bool:
    for item in items:
        if item:
            return True
    return False


def all_(items: Iterable[Any]) -> bool:
    for item in items:
        if not item:
            return False
    return True


def sum_(items: Iterable[Any], start: Any = 0) -> Any:
    total = start
    for item in items:
        total = total + item
    return total


def float_(number: Any) -> Any:
    """Numba's `float` takes no bool, and leaves a float of 32 bits as it is."""
    return np.float64(number)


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


def _itself(item: Any) -> Any:
    return item


def _sort(items: list[Any], key: Any = _itself, reverse: bool = False) -> None:
    """By insertion, which is stable and quick to compile. The lists are short."""
    keys = [key(item) for item in items]
    for index in range(1, len(items)):
        item, own, place = items[index], keys[index], index
        while place and (keys[place - 1] < own if reverse else own < keys[place - 1]):
            items[place], keys[place] = items[place - 1], keys[place - 1]
            place -= 1
        items[place], keys[place] = item, own


def _sorted(items: Iterable[Any], key: Any = _itself, reverse: bool = False) -> list[Any]:
    found = list(items)
    _sort(found, key, reverse)
    return found


def _extreme_by(choose: Any) -> Any:
    is_better = operator.lt if choose is min else operator.gt

    def extreme(items: Iterable[Any], key: Any) -> Any:
        found = list(items)
        best, best_key = found[0], key(found[0])
        for item in found[1:]:
            if is_better(own := key(item), best_key):
                best, best_key = item, own
        return best

    extreme.__name__ = choose.__name__  # for messages
    return extreme


def to_list(array: Any) -> list[Any]:
    (_,) = array.shape  # with more dimensions, it does not compile
    return [array[index].item() for index in range(len(array))]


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
        found = np.full(len(lines), reduce(np.ones(lines.shape[1], array.dtype)))
        for index in range(len(lines)):
            found[index] = reduce(lines[index])
        return found

    reduce_along.__name__ = method  # for messages
    return reduce_along


def _ravel(array: Any) -> Any:
    """A view wherever the items lie in order. Numba goes by the type, and so copies more often."""
    stride = array.itemsize
    for axis in range(array.ndim - 1, -1, -1):
        if array.shape[axis] > 1 and array.strides[axis] != stride:
            return array.flatten()
        stride *= array.shape[axis]
    return np.ascontiguousarray(as_strided(array, (array.size,), (array.itemsize,)))


def _diag(array: Any, k: int = 0) -> Any:
    if array.ndim == 1:
        return np.diag(array, k)
    corner = array[max(-k, 0) :, max(k, 0) :]
    (rows, columns), (down, right) = corner.shape, corner.strides
    return as_strided(corner, (min(rows, columns),), (down + right,))


_FUNCTIONS = {
    "any": (any, any_),
    "all": (all, all_),
    "sum": (sum, sum_),
    "reversed": (reversed, _reversed),
    "sorted": (sorted, _sorted),
}
_REDUCING = "all any argmax argmin count_nonzero max mean min prod sum"
REDUCTIONS = {name: _along(name) for name in _REDUCING.split()}
VIEWS = {"ravel": _ravel, "diag": _diag}
_EXTREMES = {choose: _extreme(choose) for choose in (min, max)}
_EXTREMES_BY = {choose: _extreme_by(choose) for choose in (min, max)}
_DTYPES = {"int": np.int64, "bool": np.bool_, "float": np.float64}
LOOPING = {any_, all_, sum_, _sorted, *_EXTREMES.values(), *_EXTREMES_BY.values()}
NAMES = {*_FUNCTIONS, *REDUCTIONS, *VIEWS}
_lifted: dict[tuple[CodeType, int, Any], FunctionType] = {}


def translate(
    function: FunctionType, refuse: Callable[[CompileError], None] = lambda _: None
) -> Any:
    """Numba's IR of the function, with these idioms rewritten."""
    code = compiler.run_frontend(without_delegation(function))
    code.func_id.func = function
    _skip_inlined_calls(code)
    for error in changing_closures(code):
        refuse(error)
    rewriter = _Rewriter(function, code)
    for block in code.blocks.values():
        rewriter.rewrite(block)
    code._definitions = build_definitions(code.blocks)
    return code


def _lift(code: CodeType, outer: FunctionType, defaults: Any) -> FunctionType:
    """Lambda lifting: the variables that an inner function uses become its first argument."""
    key = code, id(outer.__globals__), defaults
    if key not in _lifted:
        cells = tuple(CellType(None) for _ in code.co_freevars)
        lifted = _lifted[key] = FunctionType(code, outer.__globals__, None, defaults, cells)
        own = inspect.signature(lifted).parameters.values()
        captured = inspect.Parameter(_CAPTURED, inspect.Parameter.POSITIONAL_ONLY)
        vars(lifted)["__signature__"] = inspect.Signature([captured, *own])
    return _lifted[key]


def _skip_inlined_calls(code: Any) -> None:
    """Since 3.14, Python has a loop of its own for `all(... for ...)`, which Numba misreads.

    It is taken if `all is <the built-in>`. Always take the call.
    """
    for block in code.blocks.values():
        for statement in block.find_insts(ir.Assign):
            test = statement.value
            if not (_is_operation(test, "binop") and test.fn is operator.is_):
                continue
            if test.rhs.name.startswith("$common") and callable(
                get_definition(code, test.rhs).value
            ):
                statement.value = ir.Const(False, test.loc)
                block.body[-1] = ir.Jump(block.terminator.falsebr, test.loc)
    for label in analysis.compute_cfg_from_blocks(code.blocks).dead_nodes():
        del code.blocks[label]
    code._definitions = build_definitions(code.blocks)
    if code.is_generator:
        postproc.PostProcessor(code).run()


class _Rewriter:
    def __init__(self, function: FunctionType, code: Any) -> None:
        self._function, self._code = function, code
        self._block: Any = None
        self._place: Any = None

    def rewrite(self, block: Any) -> None:
        statements, block.body, self._block = block.body, [], block
        for statement in statements:
            if isinstance(statement, ir.Assign):
                self._place = statement.loc
                statement.value = self._rewritten(statement.value)
            block.body.append(statement)

    def _rewritten(self, value: Any) -> Any:
        if isinstance(value, ir.Global) and value.name in _FUNCTIONS:
            built_in, ours = _FUNCTIONS[value.name]
            if value.value is built_in:
                return ir.Global(value.name, ours, self._place)
        if _is_operation(value, "getattr") and (module := self._module(value.value)):
            constant = getattr(module, value.attr, None)
            # As a global, an array cannot be written to.
            if isinstance(constant, np.ndarray | tuple) or is_collection(constant):
                value = ir.Global(value.attr, constant, self._place)
        if isinstance(value, ir.FreeVar) and _CAPTURED in self._code.arg_names:
            return self._item(self._block.scope.get_exact(_CAPTURED), value.index)
        if isinstance(value, ir.Const | ir.Global | ir.FreeVar) and is_collection(value.value):
            with contextlib.suppress(ValueError):  # `scan` says what is wrong with it
                return self._call(loader_of(value.value))
        if _is_operation(value, "getattr") and value.attr == "tolist":
            return self._call(closure, self._global(to_list), value.value)
        if _is_operation(value, "make_function"):
            return self._closure(value)
        if _is_operation(value, "build_list") and not value.items:
            return self._call(list)  # which Numba does not turn into an array of a guessed length
        if _is_operation(value, "build_set"):
            return self._set("add", value.items)
        if _is_operation(value, "call") and self._holds(value.func, set):
            return self._set("update", value.args)
        if _is_operation(value, "call"):
            self._rewrite_call(value)
        return value

    def _closure(self, made: Any) -> Any:
        defaults = list(
            map(self._source, self._source(made.defaults).items if made.defaults else ())
        )
        if not all(isinstance(it, ir.Const) for it in defaults):
            cause = "an inner function's defaults must be constants. Pass the value as an argument"
            raise refusal(self._function, self._place.line, cause)
        lifted = _lift(made.code, self._function, tuple(it.value for it in defaults))
        used = [self._item(made.closure, index) for index in range(len(made.code.co_freevars))]
        # With a 0 at the end, since Numba cannot store a tuple of iterators alone.
        items = list(map(self._variable, [*used, ir.Const(0, self._place)]))
        captured = self._variable(ir.Expr.build_tuple(items, self._place))
        return self._call(closure, self._global(lifted), captured)

    def _set(self, method: str, arguments: list[Any]) -> Any:
        members = self._variable(self._call(empty_of(LocalSet(types.undefined))))
        for argument in arguments:
            fill = self._variable(ir.Expr.getattr(members, method, self._place))
            self._variable(ir.Expr.call(fill, [argument], (), self._place))
        return members

    def _call(self, function: Any, *arguments: Any) -> Any:
        return ir.Expr.call(self._global(function), list(arguments), (), self._place)

    def _rewrite_call(self, call: Any) -> None:
        call.args = [self._as_dtype(variable) for variable in call.args]
        call.kws = [(name, self._as_dtype(variable)) for name, variable in call.kws]
        made, keywords = self._source(call.func), list(dict(call.kws))
        name, arguments = self._numpy_call(made, call.args)
        has_axis = keywords == ["axis"] or (len(arguments) == 2 and not keywords)
        if name in VIEWS or (name in REDUCTIONS and has_axis):
            call.func, call.args = self._global((VIEWS | REDUCTIONS)[name]), arguments
        elif keywords == ["default"] and any(self._holds(call.func, it) for it in _EXTREMES):
            call.func = self._global(_EXTREMES[made.value])
        elif keywords == ["key"] and any(self._holds(call.func, it) for it in _EXTREMES):
            call.func = self._global(_EXTREMES_BY[made.value])
        elif self._holds(call.func, float) and not self._is_text(call.args):
            call.func = self._global(float_)
        elif self._holds(call.func, next) and len(call.args) == 2:
            call.func = self._global(_next)
        elif self._holds(call.func, enumerate) and keywords == ["start"]:
            call.args, call.kws = [*call.args, call.kws[0][1]], []
        elif self._holds(call.func, reversed) and len(call.args) == 1:
            items = self._source(call.args[0])
            if _is_operation(items, "call") and self._holds(items.func, range):
                call.func = self._global(_reversed_range)
        elif name == "sort" and {"key", "reverse"} & set(keywords):
            call.func, call.args = self._global(_sort), arguments

    def _numpy_call(self, made: Any, arguments: list[Any]) -> tuple[str | None, list[Any]]:
        """The name of numpy's function or of what may be an array's method, and all arguments."""
        if isinstance(made, ir.Global) and made.value is getattr(np, made.name, None):
            return made.name, arguments
        if not _is_operation(made, "getattr"):
            return None, arguments
        if module := self._module(made.value):
            return made.attr if module is np else None, arguments
        owner = self._source(made.value)
        is_self = isinstance(owner, ir.Arg | ir.FreeVar) and owner.name == "self"
        is_method = hasattr(np.ndarray, made.attr) and not is_self
        return made.attr if is_method else None, [made.value, *arguments]

    def _is_text(self, arguments: list[Any]) -> bool:
        """As in `float("inf")`."""
        given = [self._source(variable) for variable in arguments]
        return any(isinstance(it, ir.Const) and isinstance(it.value, str) for it in given)

    def _module(self, variable: Any) -> ModuleType | None:
        given = self._source(variable)
        is_module = isinstance(given, ir.Global) and isinstance(given.value, ModuleType)
        return given.value if is_module else None

    def _source(self, variable: Any) -> Any:
        """What the variable was given before rewriting, if that is one thing."""
        return guard(get_definition, self._code, variable)

    def _holds(self, variable: Any, value: object) -> bool:
        given = self._source(variable)
        return isinstance(given, ir.Global) and given.value is value

    def _global(self, value: Any) -> Any:
        return self._variable(ir.Global(value.__name__, value, self._place))

    def _as_dtype(self, variable: Any) -> Any:
        value = self._source(variable)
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
