"""Times programs from PyTorch and JAX beside their own frameworks."""
