"""Chooses among rocBLAS's kernels for the matrix products that a command asks for."""
