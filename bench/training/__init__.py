"""Times whole training steps in PyTorch and JAX, with tk and without."""
