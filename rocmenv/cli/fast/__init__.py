"""The commands that scripts and shells call all the time. They start without importing typer."""
