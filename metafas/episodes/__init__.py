"""From crops to few-shot episodes."""
