//===- Passes.td - TOSA and ml_program ---------------------*- tablegen -*-===//

#ifndef TK_CONVERSION_FRONTENDSTOCORE_PASSES_TD
#define TK_CONVERSION_FRONTENDSTOCORE_PASSES_TD

include "mlir/Pass/PassBase.td"

def LowerTosaPass : Pass<"tk-lower-tosa", "ModuleOp"> {
  let summary = "Run upstream's lowerings of TOSA, if the program has any";
  let description = [{
    Leaves `linalg`, `tensor`, `scf`, `arith` and `math`, and `ml_program` for
    variables. A program without TOSA is not touched.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "index::IndexDialect", "linalg::LinalgDialect",
    "math::MathDialect", "ml_program::MLProgramDialect", "scf::SCFDialect",
    "tensor::TensorDialect"];
}

def LowerGlobalsPass : Pass<"tk-lower-globals", "ModuleOp"> {
  let summary = "Turn the globals of ml_program into constants and buffers";
  let description = [{
    A global that nothing stores to becomes a constant at each load. Any other,
    such as the seed of torch-mlir's random numbers, becomes a `memref.global`,
    which keeps its value from call to call.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "bufferization::BufferizationDialect",
    "memref::MemRefDialect"];
}

#endif // TK_CONVERSION_FRONTENDSTOCORE_PASSES_TD
