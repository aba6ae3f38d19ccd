//===- Passes.td - From StableHLO to tk's ops --------------*- tablegen -*-===//

#ifndef TK_CONVERSION_STABLEHLOTOTK_PASSES_TD
#define TK_CONVERSION_STABLEHLOTOTK_PASSES_TD

include "mlir/Pass/PassBase.td"

def ConvertStablehloToTkPass : Pass<"convert-stablehlo-to-tk", "ModuleOp"> {
  let summary = "Convert what StableHLO's own legaliser leaves or gets wrong";
  let description = [{
    Turns `scatter`, `gather` and a cumulative `reduce_window` into tk's ops,
    and sorts, control flow and the other ops that
    `--stablehlo-legalize-to-linalg` cannot be left with into upstream ops. The
    rest stays for that pass. Run this one again after it, for the casts that it
    puts around unsigned tensors. An argument that JAX marks as donated becomes
    `tk.donated`.

    Ops are matched by name, so StableHLO may be registered or not.
  }];
  let options = [
    Option<"clipWindows", "clip-windows", "bool", "false",
           "Of a scatter's window that is partly out of bounds, keep the part "
           "inside, as StableHLO's specification does. JAX drops all of it">,
  ];
  let dependentDialects = [
    "arith::ArithDialect", "complex::ComplexDialect", "linalg::LinalgDialect",
    "math::MathDialect", "scf::SCFDialect", "tensor::TensorDialect",
    "TkDialect"];
}

#endif // TK_CONVERSION_STABLEHLOTOTK_PASSES_TD
