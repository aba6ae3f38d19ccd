//===- Passes.td - The reference lowering ------------------*- tablegen -*-===//

#ifndef TK_CONVERSION_TKTOLINALG_PASSES_TD
#define TK_CONVERSION_TKTOLINALG_PASSES_TD

include "mlir/Pass/PassBase.td"

defvar Tk_LinalgDialects = [
    "arith::ArithDialect", "bufferization::BufferizationDialect",
    "cf::ControlFlowDialect", "complex::ComplexDialect", "linalg::LinalgDialect",
    "math::MathDialect", "memref::MemRefDialect", "scf::SCFDialect",
    "tensor::TensorDialect"];

def InlineDefinitionsPass : Pass<"tk-inline-definitions"> {
  let summary = "Replace each tensor op by its definition";
  let description = [{
    The step of `--convert-tk-to-linalg` that the reference pipeline takes. It
    leaves `tk.check`.
  }];
  let dependentDialects = Tk_LinalgDialects;
}

def ConvertTkToLinalgPass : Pass<"convert-tk-to-linalg"> {
  let summary = "Lower tk ops to plain linalg and scf on tensors";
  let description = [{
    Spells out the definition of each op, with no tuning. Only upstream ops
    remain, and a run-time check becomes a `cf.assert`.
  }];
  let dependentDialects = Tk_LinalgDialects;
}

#endif // TK_CONVERSION_TKTOLINALG_PASSES_TD
