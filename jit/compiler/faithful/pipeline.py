"""Numba's passes, with ours among them."""

from typing import Any

from numba.core import compiler, typed_passes, untyped_passes
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.errors import TypingError

from ..diagnosis import CompileError, explain, is_consequence, joined
from . import allowed, guards, inference, origins, variables
from .steps import Body


class _Pass(FunctionPass):
    def __init__(self) -> None:
        super().__init__()


@register_pass(mutates_CFG=False, analysis_only=False)
class _CheckAssignments(_Pass):
    _name = "check_assignments"

    def run_pass(self, state: Any) -> bool:
        variables.check_assignments(state.func_ir)
        return True


@register_pass(mutates_CFG=False, analysis_only=False)
class _InferTypes(_Pass):
    """If it fails, the steps that did get types are reviewed too, so that all faults show."""

    _name = "infer_types"

    def run_pass(self, state: Any) -> bool:
        found = inference.infer(state.func_ir, state.args, state.return_type)
        errors = found.errors
        if not errors:
            try:
                state.typemap, state.return_type, state.calltypes = found.conclude()
                return True
            except TypingError as error:
                errors = [error]
        function = state.func_id.func
        causes = [error for error in errors if not is_consequence(error)] or errors
        body = Body(state.func_ir, found.kinds, found.signatures)
        raise joined([*_objections(body, state.args), *(explain(function, it) for it in causes)])


@register_pass(mutates_CFG=False, analysis_only=False)
class _Review(_Pass):
    _name = "review"

    def run_pass(self, state: Any) -> bool:
        body = Body(state.func_ir, state.typemap, state.calltypes)
        if objections := _objections(body, state.args):
            raise joined(objections)
        for step in body.steps:
            guards.guard(body, step)
        body.finish()
        return True


def _objections(body: Body, arguments: tuple[Any, ...]) -> list[CompileError]:
    found = [*variables.shared_iterators(body), *origins.trace(body, arguments)]
    for step in body.steps:
        if cause := allowed.objection(body, step):
            found.append(body.refusal(step.statement, cause))
    return found


class Pipeline(compiler.CompilerBase):
    def define_pipelines(self) -> list[Any]:
        manager = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        manager.add_pass_after(_CheckAssignments, untyped_passes.InlineClosureLikes)
        manager.add_pass_after(_InferTypes, typed_passes.NopythonTypeInference)
        manager.add_pass_after(_Review, typed_passes.PreLowerStripPhis)
        # The rewrites fuse array expressions into one loop, which follows the rules of scalars.
        dropped = typed_passes.NopythonTypeInference, typed_passes.NopythonRewrites
        manager.passes = [it for it in manager.passes if it[0] not in dropped]
        manager.finalize()
        return [manager]
