"""Turns a plain function into LLVM IR without Numba's passes, which take ten times as long.

Numba still reads the bytecode, and types and implements each operator and call. What is left out
here, such as generators and `raise`, and any error, sends that one function through Numba's passes.

Reading order: `flow_graph`, `operations`, `inference`, `emission`.
"""
