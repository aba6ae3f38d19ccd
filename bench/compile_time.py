"""Times tk-compile on chains of 20 and of 200 ops, in which no two kernels are equal.

usage: python3 bench/compile_time.py TK_COMPILE
"""

import subprocess
import sys
import time

_INDICES = "tensor<64x1xi32>"


def _matrix(columns: int) -> str:
    return f"tensor<64x{columns}xf32>"


def _chain(count: int) -> str:
    """Each round of five ops drops a column, so the next has other kernels."""
    lines, columns = [], 1000
    for first in range(0, count, 5):
        a, b, c, d, e, f = (f"%v{first + i}" for i in range(6))
        whole, columns = _matrix(columns), columns - 1
        lines += [
            f"{b} = tk.softmax {a} axis(-1) : {whole}",
            f"{c} = arith.mulf {b}, {b} : {whole}",
            f"{d} = tk.scan add {c} axis(1) : {whole}",
            f"{e} = tk.scatter_nd add {d}, %i, {a}",
            f"  : ({whole}, {_INDICES}, {whole}) -> {whole}",
            f"{f} = tensor.extract_slice {e}[0, 0] [64, {columns}] [1, 1]",
            f"  : {whole} to {_matrix(columns)}",
        ]
    result = _matrix(columns)
    head = f"func.func @main(%v0: {_matrix(1000)}, %i: {_INDICES}) -> {result} {{"
    return "\n".join([head, *lines, f"return %v{count} : {result}", "}"])


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    for target in ("reference", "cpu"):
        for count in (20, 200):
            options = [f"--target={target}", "--emit=object", "--no-header", "-o", "-"]
            start = time.perf_counter()
            subprocess.run(
                [sys.argv[1], "-", *options],
                input=_chain(count).encode(),
                stdout=subprocess.DEVNULL,
                check=True,
            )
            print(f"{target}, {count} ops: {time.perf_counter() - start:.2f} s")


if __name__ == "__main__":
    main()
