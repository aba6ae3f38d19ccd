"""tk's ops on PyTorch tensors, with gradients."""
