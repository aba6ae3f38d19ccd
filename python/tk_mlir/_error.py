"""The package's exception."""


class Error(Exception):
    """A program did not compile or load, or a call was refused or failed."""

    __module__ = "tk_mlir"
