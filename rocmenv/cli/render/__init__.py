"""Prints results: messages, tables, plans and progress."""
