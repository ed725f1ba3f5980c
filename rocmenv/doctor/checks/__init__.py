"""Each module has `observe(diagnosis)`, which yields the signs of the causes in its area."""
