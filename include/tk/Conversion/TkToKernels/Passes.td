//===- Passes.td - From tensor ops to kernel ops -----------*- tablegen -*-===//

#ifndef TK_CONVERSION_TKTOKERNELS_PASSES_TD
#define TK_CONVERSION_TKTOKERNELS_PASSES_TD

include "mlir/Pass/PassBase.td"

def FormKernelsPass : Pass<"tk-form-kernels"> {
  let summary = "Turn tk's tensor ops into kernel ops, and fuse into them";
  let description = [{
    Each op becomes its shape checks and a `tk.kernel` op, which is in
    destination style and can be bufferized with the rest of the program.

    Elementwise `linalg` producers fuse into the input of softmax and scan and
    into the updates of scatter_nd. Elementwise consumers fuse into the output
    of softmax, scan and sparse_matmul. Fusion keeps every rounding.
  }];
  let options = [
    Option<"fuse", "fuse", "bool", "true", "Fuse elementwise neighbours">,
    Option<"explain", "explain", "bool", "false",
           "Emit a remark on each linalg neighbour that does not fuse">,
  ];
  let dependentDialects = ["arith::ArithDialect", "complex::ComplexDialect",
                           "tensor::TensorDialect"];
}

#endif // TK_CONVERSION_TKTOKERNELS_PASSES_TD
