"""AMD cards made up of files, a preloaded driver and an interpreter that executes what the real runtime dispatches."""
