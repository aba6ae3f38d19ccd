"""The GPU kit: checks and times tk beside PyTorch. scripts/gpu-kit builds it."""
