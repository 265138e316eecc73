"""A typed function as a list of steps, each of which applies a function to some variables."""

import operator
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.core import ir
from numba.core.ir_utils import build_definitions, get_definition, guard
from numba.np.numpy_support import as_dtype

from ..containers import FixedDict
from ..diagnosis import CompileError, refusal
from ..frontend import typing_context
from ..sets import LocalSet

_CLASSES = {types.Array: np.ndarray, types.List: list, FixedDict: dict, LocalSet: set}


class Step(NamedTuple):
    statement: Any
    function: Any  # such as `operator.add`, `np.ndarray.sum` or `getattr`; None if values only move
    operands: list[Any]  # variables; in a call, the receiver and the arguments by position
    keywords: dict[str, Any]
    kinds: list[Any]  # of the operands
    keyword_kinds: dict[str, Any]
    result: Any

    @property
    def has_arrays(self) -> bool:
        return any(isinstance(kind, types.Array) for kind in self.kinds)


def item_of(kind: Any) -> Any:
    """The type of a number, or of an array's items."""
    return kind.dtype if isinstance(kind, types.Array) else types.unliteral(kind)


def is_small(kind: Any) -> bool:
    return isinstance(kind, types.Integer | types.Float) and kind.bitwidth < 64


def literal_of(kind: Any) -> Any:
    return getattr(kind, "literal_value", None)


class Body:
    """Reads Numba's typed IR as steps, and adds calls to it."""

    def __init__(self, code: Any, kinds: Any, signatures: Any) -> None:
        """A statement that inference has failed on gives no step."""
        self.code, self._kinds, self._signatures = code, kinds, signatures
        self.function: FunctionType = code.func_id.func
        self.code._definitions = build_definitions(self.code.blocks)
        self._replacements: dict[int, list[Any]] = {}  # by the identity of a statement
        self.spread_from: dict[str, str] = {}  # for each item of a `*tuple`, that tuple
        statements = [it for block in self.code.blocks.values() for it in block.body]
        self.steps = [self._step(it) for it in statements if self._has_types(it)]

    def _has_types(self, statement: Any) -> bool:
        value = getattr(statement, "value", None)
        if getattr(value, "op", None) == "call" and not self._signatures.get(value):
            return False
        return all(variable.name in self._kinds for variable in statement.list_vars())

    def refusal(self, statement: Any, cause: str) -> CompileError:
        return refusal(self.function, statement.loc.line, cause)

    def kind_of(self, variable: Any) -> Any:
        """Numba itself raises where a value that may be None is None."""
        kind = self._kinds[variable.name]
        return kind.type if isinstance(kind, types.Optional) else kind

    def may_be_none(self, variable: Any) -> bool:
        return isinstance(self._kinds[variable.name], types.Optional)

    def definition(self, variable: Any) -> Any:
        return guard(get_definition, self.code, variable)

    def step_of(self, variable: Any) -> Step | None:
        """The step that made a variable's value, if only one can have."""
        made = self.definition(variable)
        assignments = (it for it in self.steps if isinstance(it.statement, ir.Assign))
        return next((it for it in assignments if it.statement.value is made), None)

    def parameter_kinds(self, step: Step) -> tuple[Any, ...]:
        """The types for which the callee of a call was compiled."""
        value = getattr(step.statement, "value", None)
        if getattr(value, "op", None) != "call":
            return ()
        typed = self._signatures[value]
        return (typed.recvr, *typed.args) if typed.recvr else tuple(typed.args)

    def call_before(self, step: Step, function: Any, *operands: Any) -> Any:
        """Returns the variable that holds the result."""
        call = self._call(step.statement, function, operands)
        return self._variable(step.statement, call, self._signatures[call].return_type)

    def call_after(self, step: Step, function: Any, *operands: Any) -> None:
        self.call_before(step, function, *operands)
        statements = self._replacements[id(step.statement)]
        statements[-2:] = statements[-1], statements[-2]

    def call_instead(self, step: Step, function: Any, *operands: Any) -> None:
        if isinstance(step.statement, ir.Assign):
            step.statement.value = self._call(step.statement, function, operands)
        else:
            self.call_before(step, function, *operands)
            self._replacements[id(step.statement)].pop()

    def store_instead(self, step: Step, index: Any, value: Any) -> None:
        """`index` is a variable, or a list of them for a tuple."""
        store = step.statement
        if isinstance(index, list):
            kind = types.BaseTuple.from_types([self._kinds[part.name] for part in index])
            index = self._variable(store, ir.Expr.build_tuple(index, store.loc), kind)
        store.index, store.value = index, value
        kinds = tuple(self._kinds[it.name] for it in (store.target, index, value))
        del self._signatures[store]
        self._signatures[store] = typing_context.resolve_function_type(operator.setitem, kinds, {})

    def constant(self, step: Step, value: Any) -> Any:
        kind = typing_context.resolve_value_type(value)
        return self._variable(step.statement, ir.Const(value, step.statement.loc), kind)

    def items(self, statement: Any, whole: Any) -> list[Any]:
        """A variable for each item of a tuple."""
        items = []
        for index, kind in enumerate(self.kind_of(whole)):
            item = ir.Expr.static_getitem(whole, index, None, whole.loc)
            self._signatures[item] = None
            items.append(self._variable(statement, item, kind))
        return items

    def finish(self) -> None:
        for block in self.code.blocks.values():
            block.body = [new for it in block.body for new in self._replacements.get(id(it), [it])]
        self.code._definitions = build_definitions(self.code.blocks)

    def _variable(self, statement: Any, value: Any, kind: Any) -> Any:
        """A new variable, which is assigned just before `statement`."""
        variable = self.code.blocks[min(self.code.blocks)].scope.redefine("$guard", statement.loc)
        self._kinds[variable.name] = kind
        statements = self._replacements.setdefault(id(statement), [statement])
        statements.insert(-1, ir.Assign(value, variable, statement.loc))
        return variable

    def _call(self, statement: Any, function: Any, operands: Any) -> Any:
        kind = typing_context.resolve_value_type(function)
        callee = self._variable(statement, ir.Global("guard", function, statement.loc), kind)
        call = ir.Expr.call(callee, list(operands), (), statement.loc)
        kinds = tuple(self._kinds[operand.name] for operand in operands)
        self._signatures[call] = typing_context.resolve_function_type(kind, kinds, {})
        return call

    def _step(self, statement: Any) -> Step:
        function, operands, result = None, statement.list_vars(), types.none
        keywords: dict[str, Any] = {}
        if isinstance(statement, ir.Assign):
            function, operands, keywords = self._applied(statement, statement.value)
            result = self.kind_of(statement.target)
        elif isinstance(statement, ir.SetItem | ir.StaticSetItem):
            index = statement.index if isinstance(statement, ir.SetItem) else statement.index_var
            function, operands = operator.setitem, [statement.target, index, statement.value]
        elif isinstance(statement, ir.SetAttr):
            function, operands = setattr, [statement.target, statement.value]
        kinds = list(map(self.kind_of, operands))
        keyword_kinds = {name: self.kind_of(variable) for name, variable in keywords.items()}
        return Step(statement, function, operands, keywords, kinds, keyword_kinds, result)

    def _applied(self, statement: Any, value: Any) -> tuple[Any, list[Any], dict[str, Any]]:
        if isinstance(value, ir.Var):
            return None, [value], {}
        match getattr(value, "op", None):
            case "binop" | "inplace_binop":
                return value.fn, [value.lhs, value.rhs], {}
            case "unary":
                return value.fn, [value.value], {}
            case "getitem":
                return operator.getitem, [value.value, value.index], {}
            case "static_getitem" if value.index_var:
                return operator.getitem, [value.value, value.index_var], {}
            case "getattr":
                return getattr, [value.value], {}
            case "call":
                self._spread(statement, value)
                function, receiver = self._callee(value.func)
                return function, [*receiver, *value.args], dict(value.kws)
        return None, value.list_vars() if isinstance(value, ir.Inst) else [], {}

    def _spread(self, statement: Any, call: Any) -> None:
        """Makes `f(*pair)` into `f(pair[0], pair[1])`."""
        if call.vararg:
            items = self.items(statement, call.vararg)
            self.spread_from |= {item.name: call.vararg.name for item in items}
            call.args, call.vararg = [*call.args, *items], None

    def _callee(self, variable: Any) -> tuple[Any, list[Any]]:
        """The function, or else its type; and for a method, its receiver."""
        kind, made = self.kind_of(variable), self.definition(variable)
        if isinstance(kind, types.BoundFunction) and getattr(made, "op", None) == "getattr":
            for receiver, cls in _CLASSES.items():
                if isinstance(kind.this, receiver):
                    return getattr(cls, made.attr), [made.value]
            return kind.typing_key, [made.value]
        if isinstance(kind, types.BoundFunction):  # a closure, or a method that was passed on
            return kind.typing_key, [variable]
        if isinstance(kind, types.NumberClass):
            return as_dtype(kind.instance_type).type, []
        if isinstance(kind, types.NamedTupleClass | types.ExceptionClass):
            return None, []
        return kind.typing_key if isinstance(kind, types.Function) else kind, []
