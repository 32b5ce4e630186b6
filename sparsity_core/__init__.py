"""Sparse teacher–student perceptron."""
