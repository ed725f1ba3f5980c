"""How each kind of environment is installed and removed. No other part of planning knows a kind by name."""
