"""Policy and value nets, which guide MCTS: `evaluator` takes any model, and `onnx_file` a file."""
