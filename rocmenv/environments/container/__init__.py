"""Builds the command line that runs a program in a container environment."""
