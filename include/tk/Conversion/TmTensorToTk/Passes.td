//===- Passes.td - From torch-mlir's ops to tk's -----------*- tablegen -*-===//

#ifndef TK_CONVERSION_TMTENSORTOTK_PASSES_TD
#define TK_CONVERSION_TMTENSORTOTK_PASSES_TD

include "mlir/Pass/PassBase.td"

def ConvertTmTensorToTkPass : Pass<"convert-tm-tensor-to-tk"> {
  let summary = "Turn the ops of torch-mlir's tm_tensor dialect into tk's";
  let description = [{
    Converts `scan`, `scatter`, `sort`, `topk` and `attention` on tensors. It
    finds them by name, so the dialect may be the real one, tk's stand-in or
    unregistered. Components of a scatter's indices that only count positions
    become `axis`, `batch_dims` and whole slices. What no op of tk covers
    becomes plain loops. [Importing](importing.md) has the rules.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "linalg::LinalgDialect", "math::MathDialect",
    "scf::SCFDialect", "tensor::TensorDialect", "TkDialect"];
}

#endif // TK_CONVERSION_TMTENSORTOTK_PASSES_TD
