"""From episodes to weights. `maml.py` is Algorithm 1 of the paper."""
