//===- Passes.td - From tensor ops to kernel ops -----------*- tablegen -*-===//

#ifndef TK_CONVERSION_TKTOKERNELS_PASSES_TD
#define TK_CONVERSION_TKTOKERNELS_PASSES_TD

include "tk/PassOptions.td"

def LayOutPatternsPass : Pass<"tk-lay-out-patterns"> {
  let summary = "Lay out sparse patterns for a processor's caches";
  let description = [{
    A `tk.sparse_matmul` without heads becomes a `tk.prepared_matmul` with a
    constant layout, if its pattern is a valid constant with at least
    `layout-constant-entries` entries. Constant values are laid out with it.
    Values that are an argument are gathered in each call, if B has
    `layout-gather-columns` columns. A product whose values are computed stays,
    so that it can [fuse by segment](architecture.md#fusion-by-segment). So does
    CSR with rows too short for blocks of a wide B, which is faster as it is.

    Each `tk.sparse_layout` becomes loops. Without this pass, the lowerings give
    it the block sizes of the model `avx2`.
  }];
  let options = [Tk_TripleOption, Tk_ChipOption, Tk_TuneOption, Tk_ExplainOption];
  let dependentDialects = [
      "arith::ArithDialect", "bufferization::BufferizationDialect",
      "memref::MemRefDialect", "scf::SCFDialect", "tensor::TensorDialect"];
}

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
  let dependentDialects = [
      "arith::ArithDialect", "bufferization::BufferizationDialect",
      "complex::ComplexDialect", "linalg::LinalgDialect",
      "memref::MemRefDialect", "scf::SCFDialect", "tensor::TensorDialect"];
}

#endif // TK_CONVERSION_TKTOKERNELS_PASSES_TD
