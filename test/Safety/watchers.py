# RUN: %{pytest}
"""The host and the sanitizer do notice when generated code leaves its buffer."""

from types import SimpleNamespace

import numpy as np
import pytest
from host import Host, Trial, compile_once
from platforms import PLATFORMS

NEGATE = """
func.func @main(%x: tensor<3xf32>) -> tensor<3xf32> {
  %y = arith.negf %x : tensor<3xf32>
  return %y : tensor<3xf32>
}"""


@pytest.mark.parametrize(
    ("platform", "trial", "report"),
    [
        ("native", Trial.GUARD_AFTER, "status -11"),
        ("asan", Trial.PLAIN, "heap-buffer-overflow"),
        ("asan", Trial.GUARD_BEFORE, "use-after-poison"),
    ],
)
def test_a_tensor_that_lacks_an_element(tmp_path, platform, trial, report):
    library = compile_once(NEGATE, PLATFORMS[platform], tmp_path)
    short = SimpleNamespace(shape=(3,), dtype=np.dtype("f"), tobytes=lambda: bytes(8))
    with pytest.raises(AssertionError, match=report):
        Host(PLATFORMS[platform]).call(library, [short], trial)
