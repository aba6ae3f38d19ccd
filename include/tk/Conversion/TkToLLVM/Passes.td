//===- Passes.td - From buffers and loops to the runtime ---*- tablegen -*-===//

#ifndef TK_CONVERSION_TKTOLLVM_PASSES_TD
#define TK_CONVERSION_TKTOLLVM_PASSES_TD

include "mlir/Pass/PassBase.td"

def OutlineParallelLoopsPass : Pass<"tk-outline-parallel-loops", "ModuleOp"> {
  let summary = "Move the body of each parallel loop into a task function";
  let description = [{
    Each outermost `scf.parallel` without reductions becomes
    `call @task(0, count, captures...)`, where the task runs a range of
    iterations. That is right as it stands, and `--convert-tk-to-llvm` lets the
    runtime split the range.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "func::FuncDialect", "scf::SCFDialect"
  ];
}

def ConvertTkToLLVMPass : Pass<"convert-tk-to-llvm", "ModuleOp"> {
  let summary = "Lower a program to the LLVM dialect and tk's runtime";
  let description = [{
    Takes unstructured control flow over memrefs. Every function gets a hidden
    first parameter, through which allocations, checks, tasks and an entry's
    arguments and results reach the runtime. A failed check returns through all
    callers, and the runtime frees what is live.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "cf::ControlFlowDialect", "func::FuncDialect",
    "LLVM::LLVMDialect", "ub::UBDialect", "vector::VectorDialect"
  ];
}

#endif // TK_CONVERSION_TKTOLLVM_PASSES_TD
