"""IREE's llvm-cpu back end: linalg.softmax, and LinalgExt's scan and scatter."""

from importlib.metadata import version
from pathlib import Path
from typing import Any

import iree.compiler
import iree.runtime

from ..cases import Case, Operands, Recurrence, Scan, Scatter, Softmax, Sparse
from . import Forms, compile_once, threads
from .mlir_text import Function

VERSION = version("iree-base-compiler")
_FLAGS = [
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=host",
    "--iree-opt-level=O3",
    "--iree-input-demote-f64-to-f32=false",
]
_COMBINERS = {"add": "arith.addf", "mul": "arith.mulf", "max": "arith.maximumf"}

iree.runtime.flags.parse_flags(f"--task_topology_group_count={threads()}")
_config = iree.runtime.Config("local-task")


def to_numpy(result: Any) -> Any:
    return iree.runtime.DeviceArray(
        _config.device, result.get_as_object(0, iree.runtime.HalBufferView)
    ).to_host()


def _region(case: Scan | Scatter) -> str:
    """%new is the first parameter of a scatter's region, and a scan's commutes."""
    type = case.type
    if case.kind == "assign":
        lines = [f"iree_linalg_ext.yield %new : {type}"]
    else:
        op = "arith.addi" if type.startswith("i") else _COMBINERS[case.kind]
        lines = [
            f"%value = {op} %new, %old : {type}",
            f"iree_linalg_ext.yield %value : {type}",
        ]
    return "\n".join([f"{{ ^bb0(%new: {type}, %old: {type}):", *lines, "}"])


def _program(case: Softmax | Scan | Scatter, operands: Operands) -> str:
    f = Function(operands)
    if isinstance(case, Softmax):
        f.linalg_softmax(case)
        return f.finish("y", f.types["x"])
    if isinstance(case, Scatter):
        type = f.types["dest"]
        f.arguments["dest"] += " {iree.abi.output = 0 : index}"
        f.add(
            f"%y = iree_linalg_ext.scatter dimension_map = {list(range(case.depth))}",
            f"  unique_indices({str(case.spread == 'distinct').lower()})",
            f"  ins(%updates, %indices : {f.types_of('updates', 'indices')})",
            f"  outs(%dest : {type}) {_region(case)} -> {type}",
        )
        return f.finish("y", type)
    type, axis = f.types["x"], case.axis % len(case.shape)
    carry = f.declare("carry", case.shape[:axis] + case.shape[axis + 1 :], case.type)
    f.add(
        f"%out = tensor.empty() : {type}",
        f"%carry = arith.constant dense<0{'.0' * ('f' in case.type)}> : {carry}",
        f"%y, %last = iree_linalg_ext.scan dimension({axis})",
        f"  inclusive({str(not case.exclusive).lower()}) ins(%x : {type})",
        f"  outs(%out, %carry : {type}, {carry}) {_region(case)} -> {type}, {carry}",
    )
    return f.finish("y", type)


def _compile(text: str, file: Path) -> None:
    iree.compiler.compile_str(text, extra_args=_FLAGS, output_file=str(file))


def forms(case: Case, operands: Operands) -> Forms:
    if (
        isinstance(case, Sparse | Recurrence)
        or (isinstance(case, Softmax) and (case.log or case.type != "f32"))
        or (isinstance(case, Scan) and (case.reverse or case.kind not in _COMBINERS))
    ):
        return
    instance, device = _config.vm_instance, _config.device
    file = compile_once(_compile, _program(case, operands), VERSION, _FLAGS)
    module = iree.runtime.VmModule.copy_buffer(instance, file.read_bytes())
    context = iree.runtime.VmContext(instance, [*_config.default_vm_modules, module])
    main = module.lookup_function("main")
    arguments = iree.runtime.VmVariantList(len(operands))
    for array in operands.values():
        arguments.push_ref(iree.runtime.asdevicearray(device, array)._buffer_view)

    def call() -> Any:
        results = iree.runtime.VmVariantList(1)
        context.invoke(main, arguments, results)
        return results

    yield "O3", call
