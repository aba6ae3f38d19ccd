//===- Passes.td - From tensor ops to kernel ops -----------*- tablegen -*-===//

#ifndef TK_CONVERSION_TKTOKERNELS_PASSES_TD
#define TK_CONVERSION_TKTOKERNELS_PASSES_TD

include "mlir/Pass/PassBase.td"

def FormKernelsPass : Pass<"tk-form-kernels"> {
  let summary = "Turn tk's tensor ops into kernel ops, and fuse into them";
  let description = [{
    Each op becomes its shape checks and a `tk.kernel` op, which is in
    destination style and can be bufferized with the rest of the program.

    Elementwise `linalg` producers fuse into what an op reads, its indices too.
    Elementwise consumers fuse into the output of any op but scatter_nd. Fusion
    keeps every rounding.

    A gather becomes a check of its indices, and a lookup in the body of each
    kernel op, elementwise op or reduction that reads it. Arithmetic on the
    indices fuses into both. Ops that hand on a result for each entry of one
    pattern [become one kernel op](architecture.md#fusion-by-segment).

    `tk.associative_scan` fuses like scan, and does not write the results that
    nothing uses. If its combiner cannot run on vectors, it becomes the loop
    that `--convert-tk-to-linalg` gives.
  }];
  let options = [
    Option<"fuse", "fuse", "bool", "true", "Fuse elementwise neighbours">,
    Option<"explain", "explain", "bool", "false",
           "Say why a neighbour does not fuse, or a scan stays a plain loop">,
    Option<"sortRows", "sort-rows", "bool", "false",
           "Run a scatter of long gathered rows by segment, as suits a CPU">,
  ];
  let dependentDialects = ["arith::ArithDialect", "complex::ComplexDialect",
                           "linalg::LinalgDialect", "scf::SCFDialect",
                           "tensor::TensorDialect"];
}

#endif // TK_CONVERSION_TKTOKERNELS_PASSES_TD
