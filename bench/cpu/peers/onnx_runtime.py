"""ONNX Runtime, with its inputs and its output bound ahead of the call."""

from typing import Any

import numpy as np
import onnxruntime
from onnx import helper, numpy_helper

from ..cases import (
    LOGIT_SCALE,
    Array,
    Case,
    Operands,
    Recurrence,
    Scatter,
    Softmax,
    Sparse,
)
from ..dataset import copy, empty
from . import Call, Forms, threads

VERSION = onnxruntime.__version__
_SCANS = {"add": "CumSum", "mul": "CumProd"}
_OPSET = 26


def _bind(
    nodes: list[Any],
    inputs: Operands,
    y: Array,
    serial: bool = False,
    **constants: Array,
) -> Call:
    def describe(name: str, array: Array) -> Any:
        type = helper.np_dtype_to_tensor_dtype(array.dtype)
        return helper.make_tensor_value_info(name, type, array.shape)

    graph = helper.make_graph(
        nodes,
        "main",
        [describe(*item) for item in inputs.items()],
        [describe("y", y)],
        [numpy_helper.from_array(array, name) for name, array in constants.items()],
    )
    model = helper.make_model_gen_version(
        graph, opset_imports=[helper.make_opsetid("", _OPSET)]
    )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1 if serial else threads()
    session = onnxruntime.InferenceSession(
        model.SerializeToString(), options, ["CPUExecutionProvider"]
    )
    binding = session.io_binding()
    for name, array in inputs.items():
        binding.bind_cpu_input(name, array)
    binding.bind_output("y", "cpu", 0, y.dtype, y.shape, y.ctypes.data)

    def call() -> Array:
        session.run_with_iobinding(binding)
        return y

    return call


def forms(case: Case, operands: Operands) -> Forms:
    node = helper.make_node
    if case.type == "bf16" or isinstance(case, Sparse | Recurrence):
        return
    if isinstance(case, Scatter):
        if case.type == "f16":
            return
        # With the output bound to the destination, it skips its copy.
        reduction = case.kind.replace("assign", "none")
        scatter = node("ScatterND", list(operands), ["y"], reduction=reduction)
        # Its threads race on duplicate indices, which the check may or may not catch.
        for name, serial in {"ScatterND": False, "ScatterND, one thread": True}.items():
            dest = copy(operands["dest"])
            yield name, _bind([scatter], operands | {"dest": dest}, dest, serial)
        if not case.slice and case.depth == 1:
            scatter = node(
                "ScatterElements", list(operands), ["y"], reduction=reduction
            )
            flat = operands | {"indices": operands["indices"].ravel()}
            yield "ScatterElements", _bind([scatter], flat, flat["dest"])
        return

    y = empty(case.shape, operands["x"].dtype)
    if isinstance(case, Softmax) and case.masked:
        nodes = [
            node("Mul", ["x", "scale"], ["scaled"]),
            node("Add", ["scaled", "mask"], ["logits"]),
            node("Softmax", ["logits"], ["y"]),
        ]
        scale = np.array(LOGIT_SCALE, y.dtype)
        yield "Softmax", _bind(nodes, operands, y, scale=scale)
    elif isinstance(case, Softmax):
        op = "LogSoftmax" if case.log else "Softmax"
        yield op, _bind([node(op, ["x"], ["y"], axis=case.axis)], operands, y)
    elif case.kind in _SCANS:
        op = _SCANS[case.kind]
        flags = {"exclusive": int(case.exclusive), "reverse": int(case.reverse)}
        scan = node(op, ["x", "axis"], ["y"], **flags)
        yield op, _bind([scan], operands, y, axis=np.array(case.axis))
