"""Numba's passes, with ours among them."""

from typing import Any

from numba.core import compiler, typed_passes, untyped_passes
from numba.core.compiler_machinery import FunctionPass, register_pass

from . import allowed, guards, origins, variables
from .steps import Body


@register_pass(mutates_CFG=False, analysis_only=False)
class _CheckAssignments(FunctionPass):
    _name = "check_assignments"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        variables.check_assignments(state.func_ir)
        return True


@register_pass(mutates_CFG=False, analysis_only=False)
class _Review(FunctionPass):
    _name = "review"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        body = Body(state)
        variables.refuse_shared_iterators(body)
        origins.trace(body, state.args)
        for step in body.steps:
            if cause := allowed.objection(body, step):
                raise body.refusal(step.statement, cause)
        for step in body.steps:
            guards.guard(body, step)
        body.finish()
        return True


class Pipeline(compiler.CompilerBase):
    def define_pipelines(self) -> list[Any]:
        manager = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        manager.add_pass_after(_CheckAssignments, untyped_passes.InlineClosureLikes)
        manager.add_pass_after(_Review, typed_passes.PreLowerStripPhis)
        # It fuses array expressions into one loop, which follows the rules of scalars.
        manager.passes = [it for it in manager.passes if it[0] is not typed_passes.NopythonRewrites]
        manager.finalize()
        return [manager]
