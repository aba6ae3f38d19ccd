"""Imports PyTorch Geometric, for the benchmarks and the tests."""

import torch

# PyG scripts two classes on import, and PyTorch has dropped TorchScript.
vars(torch.jit).setdefault("script", lambda scripted: scripted)

import torch_geometric  # noqa: E402

__all__ = ["torch_geometric"]
