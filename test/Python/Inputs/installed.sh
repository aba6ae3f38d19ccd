# Uses the tk_mlir and tools of a virtual environment, from a folder of its own.
#
# usage: bash installed.sh VENV EXAMPLE
set -euo pipefail
unset PYTHONPATH
export PATH="$1/bin:/usr/bin:/bin"
inputs=$(dirname "$0")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
export TK_CACHE_DIR=cache

cp "$2"/sample.* .
python sample.py
python -c 'import tk_mlir; print(tk_mlir.__file__)'
python "$inputs/entry_point.py"
tk-opt sample.mlir
tk-run sample.mlir --entry=rank --input='dense<[[0.0, 0.0]]> : tensor<1x2xf32>'
tk-compile sample.mlir --target=reference -o sample.so
python -c 'import tk_mlir; print(tk_mlir.load("sample.so"))'

# EXAMPLE:      probabilities: {{\[\[}}0.831, 0.112, 0.041, 0.015], [0.25, 0.25, 0.25, 0.25]]
# EXAMPLE-NEXT: rows that keep each token: [2, 2, 1, 1]
# EXAMPLE-NEXT: running total: [2, 4, 5, 6]
# CHECK:        site-packages/tk_mlir/__init__.py
# CHECK:        tk.softmax
# CHECK:        dense<{{\[\[}}0.5, 0.5]]> : tensor<1x2xf32>
# CHECK:        <tk_mlir.Module for reference ({{.*}}): rank, count>
