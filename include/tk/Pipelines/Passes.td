//===- Passes.td - Passes over whole programs --------------*- tablegen -*-===//

#ifndef TK_PIPELINES_PASSES_TD
#define TK_PIPELINES_PASSES_TD

include "mlir/Pass/PassBase.td"

def CreateEntriesPass : Pass<"tk-create-entries", "ModuleOp"> {
  let summary = "Give each public function an entry for the runtime to call";
  let description = [{
    An entry takes and returns only tensors, and may write only to donated
    arguments. The program's own symbols become private and get a prefix, so
    that none clashes with libc's or the runtime's.
  }];
  let dependentDialects = [
    "bufferization::BufferizationDialect", "tensor::TensorDialect"
  ];
}

def CreateShapeFunctionsPass : Pass<"tk-create-shape-functions", "ModuleOp"> {
  let summary = "Give each entry with dynamic results one that finds their sizes";
  let description = [{
    The shape function is a copy of the entry that returns a vector of sizes for
    each result, less all that those sizes do not depend on.
  }];
  let dependentDialects = [
    "affine::AffineDialect", "arith::ArithDialect", "tensor::TensorDialect"
  ];
}

def InsertChecksPass : Pass<"tk-insert-checks", "func::FuncOp"> {
  let summary = "Make undefined behaviour of upstream ops a failed call";
  let description = [{
    Guards sizes, indices and divisors in linalg, tensor, arith and scf ops with
    `tk.check`, and turns `cf.assert` into it. Must run before canonicalization,
    which assumes all that is checked.
  }];
  let dependentDialects = [
    "affine::AffineDialect", "arith::ArithDialect", "linalg::LinalgDialect",
    "tensor::TensorDialect", "TkDialect"
  ];
}

def DecomposeTensorOpsPass : Pass<"tk-decompose-tensor-ops", "func::FuncOp"> {
  let summary = "Spell out upstream ops that do not bufferize or lower to loops";
  let dependentDialects = [
    "affine::AffineDialect", "arith::ArithDialect", "linalg::LinalgDialect",
    "math::MathDialect", "tensor::TensorDialect"
  ];
}

def PrepareBufferizationPass : Pass<"tk-prepare-bufferization", "func::FuncOp"> {
  let summary = "Turn large splats into fills; report what cannot bufferize";
  let dependentDialects = ["linalg::LinalgDialect", "tensor::TensorDialect"];
}

def DecomposeBufferOpsPass : Pass<"tk-decompose-buffer-ops", "func::FuncOp"> {
  let summary = "Spell out strided copies and dynamic expansions of memrefs";
  let dependentDialects = [
    "arith::ArithDialect", "linalg::LinalgDialect", "memref::MemRefDialect"
  ];
}

#endif // TK_PIPELINES_PASSES_TD
