"""From text, sympy, ONNX and CSV to exact graphs and numbers."""
