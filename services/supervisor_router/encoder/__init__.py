"""The sentence encoder: built once from its published weights, and run with ONNX Runtime."""
