"""Writes the files that are made from code and profiles. `python -m tools.generate` runs it all."""
