"""The paper's source of depth labels, ported to PyTorch."""
