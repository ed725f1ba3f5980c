"""Parses arguments and prints results, nothing else."""

# The version of the JSON that commands print.
SCHEMA = 1
# The exit status after Ctrl-C.
INTERRUPTED = 130
