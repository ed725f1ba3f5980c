"""Plans apt's sources, pins and packages, and tracks who owns each."""
