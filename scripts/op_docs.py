"""Prints docs/ops.md from the descriptions in the dialect's TableGen files."""

import argparse
import json
import subprocess
import textwrap
from pathlib import Path

INCLUDE = Path(__file__).resolve().parent.parent / "include"
HEADER = """\
<!-- Generated from TkBase.td and Ops/*.td: python3 scripts/op_docs.py > docs/ops.md -->
# Ops
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tblgen", default="llvm-tblgen-22")
    parser.add_argument("--mlir-include", default="/usr/lib/llvm-22/include")
    args = parser.parse_args()

    ops = sorted(INCLUDE.glob("tk/Dialect/Tk/IR/Ops/*.td"))
    source = "".join(f'include "{op.relative_to(INCLUDE)}"\n' for op in ops)
    command = [args.tblgen, "--dump-json", "-I", INCLUDE, "-I", args.mlir_include]
    records = json.loads(subprocess.check_output(command, input=source, text=True))

    page = [HEADER, textwrap.dedent(records["Tk_Dialect"]["description"]).strip()]
    for name in records["!instanceof"]["Tk_Op"]:
        op = records[name]
        if op["opName"].startswith("kernel.") or op["opName"] == "yield":
            continue
        page.append(f"\n## tk.{op['opName']}\n\n{op['summary']}.\n")
        page.append(textwrap.dedent(op["description"]).strip())
    print("\n".join(page))


if __name__ == "__main__":
    main()
