"""AlphaZero: a convolutional net learns from its own search. Only this folder imports PyTorch.

Read `learner` for the rounds, `window` for the targets, `network` for the net, `fit` for the
gradient steps, and `export` for the ONNX file.
"""
