"""Turns a plain function into LLVM IR without Numba's passes, which take ten times as long.

Numba still reads the bytecode, and types and implements each operator and call. What is left out
here, such as generators and `raise`, or a typing error, sends that function through Numba's passes.

Reading order: `flow_graph`, `operations`, `inference`, `emission`.
"""
