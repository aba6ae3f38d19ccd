"""Sweeps the ops over sizes, axes, types and index patterns, in search of cliffs."""
