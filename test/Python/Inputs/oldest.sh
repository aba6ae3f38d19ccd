# Tests the portable wheel on the oldest Python and C library that it claims,
# which are those of the toolchain that built it.
#
# usage: bash oldest.sh WHEEL FOLDER
set -euo pipefail
unset PYTHONPATH
inputs=$(dirname "$0")
toolchain=$inputs/../../../build/wheel/toolchain

"$toolchain/bin/python" -m venv "$2/venv"
"$2/venv/bin/python" -m pip install -q --disable-pip-version-check ml_dtypes numpy
"$2/venv/bin/python" "$inputs/bare_root.py" "$1" "$2/home" \
  "$toolchain/lib" "$toolchain/x86_64-conda-linux-gnu/sysroot/lib64"
