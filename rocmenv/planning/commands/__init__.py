"""Plans each command, and holds the checks that every plan must pass."""
