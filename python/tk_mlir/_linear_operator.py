"""What `prepare` returns. Only that imports this module, and with it SciPy."""

from typing import Any

import numpy as np
from scipy.sparse import issparse
from scipy.sparse.linalg import LinearOperator

from ._error import Error
from ._prepared import Prepared


class PreparedMatrix(Prepared, LinearOperator):  # type: ignore[misc]
    """A sparse matrix that is laid out for products, as a SciPy LinearOperator."""

    def __matmul__(self, other: Any) -> Any:
        if type(other) is np.ndarray:
            return self.multiply(other)
        if isinstance(other, LinearOperator):
            return super().__matmul__(other)
        if issparse(other):
            raise Error("b must be dense, or a LinearOperator, but is a sparse matrix")
        return self.multiply(other)

    _matvec = _matmat = Prepared.multiply

    def _transpose(self) -> "PreparedMatrix":
        return self.T

    def _adjoint(self) -> "PreparedMatrix":
        return self.H
