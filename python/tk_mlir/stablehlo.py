"""Brings StableHLO, as JAX exports it, to a program that tk compiles.

tk converts the ops that it has kernels for, and those that StableHLO's own
legaliser leaves or gets wrong. That legaliser, from jaxlib, converts the rest.
"""

import argparse
import math
import re
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ._error import Error
from ._stablehlo_tests import keep_part, respell_checks
from ._tools import find_tool

__all__ = ["to_tk"]

_BYTECODE = b"ML\xefR"
# Bytecode goes on with its version, and who wrote it.
_PORTABLE_ARTIFACT = re.compile(_BYTECODE + b".StableHLO", re.DOTALL)
_BOOLEANS_IN_HEX = re.compile(r'dense<"0x([0-9A-Fa-f]*)"> : tensor<((?:\d+x)+)i1>')

_NORMALIZE = """
    func.func(stablehlo-legalize-composite-to-call,
              stablehlo-legalize-deprecated-ops{fail-on-unused=false},
              chlo-legalize-to-stablehlo),
    symbol-dce"""
_LEGALIZE = "stablehlo-legalize-to-linalg"

_FOREIGN_DIALECTS = ("chlo.", "jax.", "mhlo.", "sdy.", "stablehlo.", "tf.")


def to_tk(
    program: str | bytes, *, entry: str | None = None, clip_windows: bool = False
) -> str:
    """Converts StableHLO, as text, bytecode or a portable artifact, to MLIR text.

    With `entry`, only that function and those that it calls are converted.

    Of a scatter's window that is partly out of bounds, JAX drops all. With
    `clip_windows` the part inside is kept, as StableHLO's specification has it.
    """
    if not isinstance(program, str | bytes):
        raise Error(
            f"expected StableHLO as str or bytes, but got {type(program).__name__}; "
            "for a JAX function, pass jax.jit(f).lower(*arguments).as_text()"
        )
    convert = f"--convert-stablehlo-to-tk=clip-windows={int(clip_windows)}"
    text = _print(_run_jaxlib(program, _NORMALIZE, entry))
    text = _run_tk(text, convert, "--mlir-print-op-generic", "--mlir-print-debuginfo")
    module = _run_jaxlib(text, _LEGALIZE)
    _finish(module)
    return _run_tk(_print(module), convert, "--tk-import", "--symbol-dce")


@cache
def _load_jaxlib() -> tuple[Any, Any, Any]:
    """Its modules for IR and for passes, and a registry of its dialects."""
    try:
        from jaxlib.mlir import ir, passmanager
        from jaxlib.mlir._mlir_libs import _jax_mlir_ext
        from jaxlib.mlir.dialects import stablehlo
    except ImportError as error:
        raise Error(
            f"tk_mlir.stablehlo needs jaxlib, which 'pip install jaxlib' gives: {error}"
        ) from None
    stablehlo.register_stablehlo_passes()
    registry = ir.DialectRegistry()
    _jax_mlir_ext.register_dialects(registry)
    return ir, passmanager, registry


def _run_jaxlib(program: str | bytes, passes: str, entry: str | None = None) -> Any:
    ir, passmanager, registry = _load_jaxlib()
    from jaxlib.mlir.dialects import chlo, sdy, stablehlo

    def run(module: Any, passes: str) -> None:
        passmanager.PassManager.parse(f"builtin.module({passes})").run(module.operation)

    with ir.Context() as context, ir.Location.unknown():
        context.enable_multithreading(False)
        context.append_dialect_registry(registry)
        for dialect in (chlo, sdy, stablehlo):
            dialect.register_dialect(context)
        try:
            # Only the legaliser can load linalg and tensor.
            run(ir.Module.create(), _LEGALIZE)
            context.allow_unregistered_dialects = True
            if isinstance(program, bytes) and _PORTABLE_ARTIFACT.match(program):
                module = stablehlo.deserialize_portable_artifact(context, program)
            elif isinstance(program, bytes) and program.startswith(_BYTECODE):
                module = ir.Module.parse(program)
            else:
                text = program if isinstance(program, str) else program.decode()
                text = respell_checks(keep_part(text, entry) if entry else text)
                module = ir.Module.parse(_respell_booleans(text, as_bits=False))
            if entry:
                _make_only_entry(module, entry)
            run(module, passes)
        except (ir.MLIRError, ValueError) as error:
            raise Error(f"jaxlib cannot convert the program: {error}") from None
    return module


def _make_only_entry(module: Any, entry: str) -> None:
    ir = _load_jaxlib()[0]
    functions = {
        op.attributes["sym_name"].value: op
        for op in module.body.operations
        if op.operation.name == "func.func"
    }
    if entry not in functions:
        raise Error(f"the program has no function '{entry}', only {list(functions)}")
    for name, function in functions.items():
        visibility = "public" if name == entry else "private"
        function.attributes["sym_visibility"] = ir.StringAttr.get(visibility)


def _finish(module: Any) -> None:
    """Refuses an op that is still foreign, and drops the foreign attributes."""
    ir = _load_jaxlib()[0]
    remaining = []

    def keep_native(attributes: Any) -> Any:
        native = [a for a in attributes if not a.name.startswith(_FOREIGN_DIALECTS)]
        return ir.DictAttr.get({a.name: a.attr for a in native})

    def visit(op: Any) -> Any:
        if op.name.startswith(_FOREIGN_DIALECTS):
            remaining.append(op)
        for name in list(op.attributes):
            if name.startswith(_FOREIGN_DIALECTS):
                del op.attributes[name]
            elif name in ("arg_attrs", "res_attrs"):
                lists = map(keep_native, op.attributes[name])
                op.attributes[name] = ir.ArrayAttr.get(list(lists))
        return ir.WalkResult.ADVANCE

    with module.context:
        module.operation.walk(visit, ir.WalkOrder.PRE_ORDER)
    if remaining:
        op = remaining[0]
        what = f"'{op.name}'"
        if "call_target_name" in op.attributes:
            what += f" of {op.attributes['call_target_name']}"
        line = re.search(r'"-":(\d+)', str(op.location))
        where = f"line {line[1]}" if line else op.location
        raise Error(f"{where}: neither tk nor jaxlib has a lowering for {what}")


def _print(module: Any) -> str:
    text: str = module.operation.get_asm(
        print_generic_op_form=True, enable_debug_info=True
    )
    return _respell_booleans(text, as_bits=True)


def _respell_booleans(text: str, as_bits: bool) -> str:
    """In a hexadecimal constant, tk's MLIR has a bit for each, and jaxlib's a byte."""

    def respell(match: re.Match[str]) -> str:
        data = np.frombuffer(bytes.fromhex(match[1]), np.uint8)
        count = math.prod(map(int, match[2].split("x")[:-1]))
        if as_bits and data.size == count:
            data = np.packbits(data, bitorder="little")
        elif not as_bits and data.size == (count + 7) // 8:
            data = np.unpackbits(data, count=count, bitorder="little")
        return f'dense<"0x{data.tobytes().hex()}"> : tensor<{match[2]}i1>'

    return _BOOLEANS_IN_HEX.sub(respell, text) if "xi1>" in text else text


def _run_tk(text: str, *options: str) -> str:
    command = [str(find_tool("tk-opt")), *options]
    command.append("--mlir-print-op-on-diagnostic=false")
    try:
        process = subprocess.run(command, input=text.encode(), capture_output=True)
    except OSError as error:
        raise Error(f"cannot run tk-opt: {error}") from None
    if process.returncode:
        messages = process.stderr.decode(errors="replace").strip()
        raise Error(messages or f"tk-opt ended with status {process.returncode}")
    return process.stdout.decode()


def _main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m tk_mlir.stablehlo",
        description="Converts StableHLO to a program for tk-run and tk-compile.",
    )
    parser.add_argument("input", help="text or bytecode; - is the standard input")
    parser.add_argument("-o", dest="output", default="-", help="the file to write")
    parser.add_argument("--entry", help="convert only this function and its callees")
    parser.add_argument(
        "--clip-windows",
        action="store_true",
        help="keep the part of a scatter's window that is in bounds",
    )
    options = parser.parse_args()
    try:
        is_piped = options.input == "-"
        program = (
            sys.stdin.buffer.read() if is_piped else Path(options.input).read_bytes()
        )
        text = to_tk(program, entry=options.entry, clip_windows=options.clip_windows)
        if options.output == "-":
            sys.stdout.write(text)
        else:
            Path(options.output).write_text(text, encoding="utf-8")
    except (Error, OSError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    _main()
