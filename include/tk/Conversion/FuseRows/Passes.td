//===- Passes.td - Fusion by blocks of rows ----------------*- tablegen -*-===//

#ifndef TK_CONVERSION_FUSEROWS_PASSES_TD
#define TK_CONVERSION_FUSEROWS_PASSES_TD

include "tk/PassOptions.td"

def PrepareRowsPass : Pass<"tk-prepare-rows", "func::FuncOp"> {
  let summary = "Undo, on tensors, what would keep row-wise ops apart";
  let description = [{
    Gives each op a `tensor.empty` or a `linalg.fill` of its own as its
    destination, so that unrelated results share no buffer. Moves a lookup along
    the rows of a computed table out of a reduction over those rows.
  }];
  let dependentDialects = [
    "affine::AffineDialect", "arith::ArithDialect", "linalg::LinalgDialect",
    "tensor::TensorDialect",
  ];
}

def FuseRowsPass : Pass<"tk-fuse-rows", "ModuleOp"> {
  let summary = "Take blocks of rows through runs of row-wise ops on memrefs";
  let description = [{
    Replaces each run of kernel ops and `linalg` ops whose rows are independent
    by a parallel loop, which calls a function for each block of rows. A buffer
    that only the run uses shrinks to one block for each task.

    The products of a run get their schedules here, so that a task packs B once
    for all its blocks. The other ops are left for the passes that follow.
  }];
  let options = [Tk_TripleOption, Tk_ChipOption, Tk_TuneOption, Tk_ExplainOption];
  let dependentDialects = [
    "affine::AffineDialect", "arith::ArithDialect", "complex::ComplexDialect",
    "func::FuncDialect", "linalg::LinalgDialect", "math::MathDialect",
    "memref::MemRefDialect", "scf::SCFDialect", "tk::TkDialect",
    "vector::VectorDialect",
  ];
}

#endif // TK_CONVERSION_FUSEROWS_PASSES_TD
