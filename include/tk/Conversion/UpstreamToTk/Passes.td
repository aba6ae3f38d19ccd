//===- Passes.td - From upstream ops to tk's ---------------*- tablegen -*-===//

#ifndef TK_CONVERSION_UPSTREAMTOTK_PASSES_TD
#define TK_CONVERSION_UPSTREAMTOTK_PASSES_TD

include "mlir/Pass/PassBase.td"

def ConvertUpstreamToTkPass : Pass<"convert-upstream-to-tk"> {
  let summary = "Turn softmax, scatter, gather and sparse matmul into tk's ops";
  let description = [{
    Converts `linalg.softmax`, softmax and segment softmax that are spelled out,
    `tensor.scatter`, `tensor.gather`, linalg bodies that look elements up, and
    `linalg.matmul` of an assembled CSR, CSC or COO matrix. On a module, a sparse
    argument that only such products use is first replaced by its component
    tensors.
  }];
  let options = [
    Option<"recognizeSoftmax", "recognize-softmax", "bool", "true",
           "Also look for softmax that is spelled out">,
    Option<"explain", "explain", "bool", "false",
           "Say why something close to a softmax stays as it is">,
  ];
  let dependentDialects = [
    "arith::ArithDialect", "complex::ComplexDialect", "linalg::LinalgDialect",
    "scf::SCFDialect", "tensor::TensorDialect", "TkDialect"];
}

#endif // TK_CONVERSION_UPSTREAMTOTK_PASSES_TD
