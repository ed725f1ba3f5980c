"""One module for each command: its options, and the calls that carry it out."""
