"""Numba's type inference, made to go on after an error, and helped where Python is looser.

Numba gives a variable one type, and learns what an empty list holds only from an `append` to it.
So between rounds of inference, calls are added that say what `[]` holds, that give unlike sequences
one type where they meet, and that make an array of a list where numpy would.
"""

import functools
import itertools
import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.core import errors, ir, typeinfer
from numba.core.ir_utils import build_definitions, get_definition, guard
from numba.core.typing.templates import signature

from ...fingerprint import is_source
from ...struct import package_of
from ..containers import FixedDict, FixedList, common_family, family_of
from ..frontend import define, target_context, typing_context
from ..sets import LocalSet, empty_of, in_order
from .idioms import LOOPING, translate
from .narrowing import narrow

_BINARY = "binop", "inplace_binop"
_WARNINGS = errors.WarningsFixer(errors.NumbaWarning)  # type: ignore[attr-defined]
_CONVERTED = "$converted"
_SAME_KINDS = {operator.add, operator.iadd, operator.eq, operator.ne}
_LOOPING = {enumerate, iter, list, max, min, zip, "list.extend", *LOOPING}
_TAKE_LISTS = np.array, np.asarray


class Inference:
    """One round. `kinds` has the variables that got types, and `errors` says why others did not."""

    def __init__(self, code: Any, arguments: Sequence[Any], result: Any = None) -> None:
        self.code, self.errors = code, list[Exception]()
        code._definitions = build_definitions(code.blocks)
        self._inferer = typeinfer.TypeInferer(typing_context, code, _WARNINGS)
        self._frame = target_context.target, self._inferer, code.func_id, arguments
        with typing_context.callstack.register(*self._frame):
            for index, (name, kind) in enumerate(zip(code.arg_names, arguments, strict=True)):
                self._inferer.seed_argument(name, index, kind)
            if result is not None:
                self._inferer.seed_return(result)
            for statement in _statements(code):
                try:
                    self._inferer.constrain_statement(statement)
                except errors.TypingError as error:
                    vars(error)["loc"] = statement.loc
                    self.errors.append(error)
            self.errors += self._inferer.propagate(raise_errors=False) or []
        self.kinds = {name: it.type for name, it in self._inferer.typevars.items() if it.defined}

    @property
    def signatures(self) -> dict[Any, Any]:
        """Of the calls that got one."""
        return {call: getattr(it, "signature", None) for call, it in self._inferer.calls}

    def conclude(self) -> tuple[Any, Any, Any]:
        """The types of the variables, of the result, and of the calls, as Numba keeps them."""
        with typing_context.callstack.register(*self._frame):
            return tuple(self._inferer.unify())

    def kind_of(self, variable: Any) -> Any:
        return self.kinds.get(getattr(variable, "name", None))

    def callee(self, call: Any) -> Any:
        return getattr(self.kind_of(call.func), "typing_key", None)

    def receiver(self, call: Any) -> Any:
        """The type of `self`, if a method is called."""
        return getattr(self.kind_of(call.func), "this", None)

    def parts(self, variable: Any) -> tuple[Any, list[Any]]:
        """For a tuple that is written out: its statement, and its items, which may be replaced."""
        made = guard(get_definition, self.code, variable)
        if getattr(made, "op", None) != "build_tuple":
            return None, []
        made.items = list(made.items)
        return next(
            it for it in _statements(self.code) if getattr(it, "value", 0) is made
        ), made.items


def _statements(code: Any) -> list[Any]:
    return [statement for block in code.blocks.values() for statement in block.body]


def infer(code: Any, arguments: Sequence[Any], result: Any) -> Inference:
    while True:
        found = Inference(code, arguments, result)
        if not (
            narrow(code, found.kinds)
            or _type_empty_lists(found)
            or _join_sequences(found)
            or _convert_operands(found)
            or _type_empty_lists(found, default=types.int64)
        ):
            return found


def _call_before(code: Any, statement: Any, function: Any, *operands: Any) -> Any:
    """Returns the variable that holds the result."""
    block = next(it for it in code.blocks.values() if any(each is statement for each in it.body))
    place = operands[0].loc if statement.is_terminator and operands else statement.loc
    callee, result = (block.scope.redefine(_CONVERTED, place) for _ in range(2))
    index = next(index for index, each in enumerate(block.body) if each is statement)
    block.body[index:index] = [
        ir.Assign(ir.Global("convert", function, place), callee, place),
        ir.Assign(ir.Expr.call(callee, list(operands), (), place), result, place),
    ]
    return result


def _operation(statement: Any) -> str | None:
    return getattr(getattr(statement, "value", None), "op", None)


# Empty lists


def _type_empty_lists(found: Inference, default: Any = None) -> bool:
    """Say what one such list or set holds. `default` is for one of which nothing tells."""
    for statement in _statements(found.code):
        if _operation(statement) != "call" or statement.value.args:
            continue
        kind = found.kind_of(statement.target)
        if isinstance(kind, types.List | LocalSet) and not kind.is_precise():
            item = _item_of(found, statement.target.name) or default
            if item is not None:
                statement.value = _call_before(found.code, statement, empty_of(type(kind)(item)))
                return True
    return False


def _item_of(found: Inference, name: str) -> Any:
    """From a sequence that the variable's list meets, or a function that it is passed to."""
    groups, names, size = list(_alike(found)), {name}, 0
    while size < len(names):
        size = len(names)
        names.update(*(group for group in groups if group & names))
    kinds = [found.kinds.get(it) for it in sorted(names)]
    for kind in itertools.chain(kinds, _kinds_in_calls(found, names)):
        if (item := _item_of_sequence(kind)) not in (None, types.undefined):
            return item
    return None


def _alike(found: Inference) -> Iterator[set[str]]:
    """Groups of variables that have one type, if any of them is a list."""
    statements = _statements(found.code)
    yield {it.value.name for it in statements if isinstance(it, ir.Return)}
    for statement in statements:
        if not isinstance(statement, ir.Assign):
            continue
        value, operation = statement.value, _operation(statement)
        joins = operation in _BINARY and value.fn in _SAME_KINDS
        if isinstance(value, ir.Var) or operation in ("cast", "phi") or joins:
            yield {it.name for it in statement.list_vars()}
        elif operation == "build_list":
            yield {it.name for it in value.items}


def _kinds_in_calls(found: Inference, names: set[str]) -> Iterator[Any]:
    calls = [it.value for it in _statements(found.code) if _operation(it) == "call"]
    for call in (call for call in calls if len(call.args) == 1 and found.kind_of(call.args[0])):
        method, given = guard(get_definition, found.code, call.func), found.kind_of(call.args[0])
        if getattr(method, "op", None) == "getattr" and method.value.name in names:
            if method.attr == "add":
                yield types.List(given)
            elif method.attr == "update" and isinstance(types.unliteral(given), types.IterableType):
                yield types.List(types.unliteral(given).iterator_type.yield_type)
    for call in (call for call in calls if names & {it.name for it in call.args}):
        function, receiver = found.callee(call), found.receiver(call)
        if isinstance(receiver, FixedDict):  # the default of `get`
            yield receiver.value
        elif isinstance(receiver, types.List):  # a row, for `append`
            yield receiver.dtype
        elif is_source(function):
            given = list(map(found.kind_of, call.args))
            place = next(index for index, it in enumerate(call.args) if it.name in names)
            if receiver is not None:
                given, place = [receiver, *given], place + 1
            yield types.List(_item_in_callee(function, given, place) or types.undefined)


_entered: set[Any] = set()  # the functions that `_item_in_callee` is in


def _item_in_callee(function: Any, given: list[Any], place: int) -> Any:
    """What the function puts in a list that it gets for this parameter."""
    if function in _entered or None in given:
        return None
    code = translate(function)
    if len(given) != code.arg_count:
        return None
    for statement in _statements(code):
        argument = getattr(statement, "value", None)
        # Numba takes no argument of a type that is not yet known in full.
        if isinstance(argument, ir.Arg) and not (kind := given[argument.index]).is_precise():
            make = empty_of(kind) if isinstance(kind, LocalSet) else list
            statement.value = _call_before(code, statement, make)
    _entered.add(function)
    try:
        return _item_of(Inference(code, given), code.arg_names[place])
    finally:
        _entered.remove(function)


def _item_of_sequence(kind: Any) -> Any:
    """None for anything but a list, a range, or a tuple whose items have one type."""
    if isinstance(kind, types.BaseAnonymousTuple):
        items = set(map(types.unliteral, kind)) or {types.undefined}
        return items.pop() if len(items) == 1 else None
    return kind.dtype if isinstance(kind, types.List | types.RangeType | LocalSet) else None


# Unlike sequences


@functools.cache
def _as_kind(kind: Any) -> Callable[[Any], Any]:
    def fixed(items: Any) -> Any:
        return items

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        context.nrt.incref(builder, kind, values[0])
        return values[0]

    def typer(items: Any) -> Any:
        return signature(kind, items) if getattr(items, "dtype", None) == kind.dtype else None

    define(fixed, typer)(emit)
    return fixed


def _as_fixed(found: Inference, user: Any, value: Any, kind: FixedList) -> Any:
    """Only what cannot change, a tuple or a range, is copied."""
    given = found.kind_of(value)
    if given == types.Tuple(()):
        value = _call_before(found.code, user, empty_of(types.List(kind.dtype)))
    elif not isinstance(given, types.List):
        value = _call_before(found.code, user, list, value)
    return _call_before(found.code, user, _as_kind(kind), value)


class Source(NamedTuple):
    """One of some values that need one type."""

    value: Any
    user: Any  # the statement before which it can be converted
    replace: Callable[[Any], None]


def _meetings(found: Inference) -> Iterator[list[Source]]:
    statements = _statements(found.code)
    returns = [it for it in statements if isinstance(it, ir.Return)]
    yield [Source(it.value, it, functools.partial(setattr, it, "value")) for it in returns]
    for statement in statements:
        if _operation(statement) == "phi":
            values = statement.value.incoming_values
            users = [found.code.blocks[it].terminator for it in statement.value.incoming_blocks]
        elif _operation(statement) == "build_list":
            values = statement.value.items = list(statement.value.items)
            users = [statement] * len(values)
        elif _operation(statement) in ("getiter", "getitem"):  # of a ragged tuple
            maker, values = found.parts(statement.value.value)
            users = [maker] * len(values)
        else:
            continue
        yield [
            Source(value, user, functools.partial(values.__setitem__, index))
            for index, (value, user) in enumerate(zip(values, users, strict=True))
        ]


def _join_sequences(found: Inference) -> bool:
    """As in `range(24) if flies else NEIGHBOURS[cell]`. Each becomes a list that cannot change."""
    for meeting in _meetings(found):
        sources = [it for it in meeting if found.kind_of(it.value) not in (None, types.none)]
        kinds = {types.unliteral(found.kind_of(it.value)) for it in sources}
        items = set(map(_item_of_sequence, kinds)) - {types.undefined}
        are_unlike = len(kinds) > 1 and any(type(kind) is not types.List for kind in kinds)
        are_known = all(it.is_precise() and not isinstance(it, LocalSet) for it in kinds)
        if are_unlike and are_known and len(items) == 1 and None not in items:
            joined = FixedList(items.pop(), common_family(kinds))
            for value, user, replace in sources:
                replace(_as_fixed(found, user, value, joined))
            return True
    return False


# Operands


def _convert_operands(found: Inference) -> bool:
    statements = _statements(found.code)
    for statement in statements:
        if isinstance(statement, ir.SetItem | ir.StaticSetItem):
            _convert_store(found, statement)
        elif _operation(statement) == "getitem" and _is_array(found, statement.value.value):
            statement.value.index = _as_index(found, statement, statement.value.index)
        elif _operation(statement) == "getiter":
            statement.value.value = _for_loop(found, statement, statement.value.value)
        elif _operation(statement) in _BINARY and statement.value.fn is not operator.contains:
            _convert_binary(found, statement, statement.value)
        elif _operation(statement) == "call":
            _convert_arguments(found, statement, statement.value)
    return len(_statements(found.code)) > len(statements)


def _is_array(found: Inference, variable: Any) -> bool:
    return isinstance(found.kind_of(variable), types.Array)


def _for_numpy(found: Inference, statement: Any, value: Any) -> Any:
    kind = found.kind_of(value)
    is_list = family_of(kind) == "list" and kind.is_precise()
    return _call_before(found.code, statement, np.array, value) if is_list else value


def _for_loop(found: Inference, statement: Any, value: Any) -> Any:
    kind = found.kind_of(value)
    is_set = isinstance(kind, LocalSet) and kind.is_precise()
    return _call_before(found.code, statement, in_order, value) if is_set else value


def _as_index(found: Inference, statement: Any, index: Any) -> Any:
    maker, parts = found.parts(index)
    if index.is_temp:
        parts[:] = [_for_numpy(found, maker, part) for part in parts]
    return _for_numpy(found, statement, index)


def _convert_store(found: Inference, store: Any) -> None:
    is_static = isinstance(store, ir.StaticSetItem)
    if _is_array(found, store.target):
        store.value = _for_numpy(found, store, store.value)
        if not is_static:
            store.index = _as_index(found, store, store.index)
    elif isinstance(found.kind_of(store.index_var if is_static else store.index), types.SliceType):
        is_copy = store.value.name.startswith(_CONVERTED)
        if isinstance(found.kind_of(store.target), types.List) and not is_copy:
            store.value = _call_before(found.code, store, list, store.value)  # it may be the target


def _convert_binary(found: Inference, statement: Any, operation: Any) -> None:
    left, right = operation.lhs, operation.rhs
    if operation.fn is operator.iadd and isinstance(found.kind_of(left), types.List):
        added = found.kind_of(right) and types.unliteral(found.kind_of(right))
        is_numpys = isinstance(added, types.Array)  # which would make the sum an array
        if isinstance(added, types.IterableType) and family_of(added) != "list" and not is_numpys:
            operation.rhs = _call_before(found.code, statement, list, right)
    elif _is_array(found, left) or _is_array(found, right):
        operation.lhs, operation.rhs = (_for_numpy(found, statement, it) for it in (left, right))


def _convert_arguments(found: Inference, statement: Any, call: Any) -> None:
    function, receiver = found.callee(call), found.receiver(call)
    if package_of(function) == "numpy" and function not in _TAKE_LISTS:
        call.args = [_for_numpy(found, statement, it) for it in call.args]
    elif function in _LOOPING:
        call.args = [_for_loop(found, statement, it) for it in call.args]
    elif isinstance(receiver, FixedDict) and isinstance(receiver.value, FixedList):
        rows, default = (
            receiver.value,
            found.kind_of(call.args[1]) if len(call.args) == 2 else types.none,
        )
        is_alike = _item_of_sequence(default) in (rows.dtype, types.undefined)
        if is_alike and default.is_precise() and not isinstance(default, FixedList):
            kind = FixedList(rows.dtype, common_family([rows, default]))
            call.args = [call.args[0], _as_fixed(found, statement, call.args[1], kind)]
