"""How the starters are made: `python -m starters`."""
