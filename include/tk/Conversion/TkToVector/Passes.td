//===- Passes.td - tk's ops as SIMD code on all cores ------*- tablegen -*-===//

#ifndef TK_CONVERSION_TKTOVECTOR_PASSES_TD
#define TK_CONVERSION_TKTOVECTOR_PASSES_TD

include "tk/PassOptions.td"

defvar Tk_VectorDialects = [
    "arith::ArithDialect", "bufferization::BufferizationDialect",
    "cf::ControlFlowDialect", "complex::ComplexDialect", "math::MathDialect",
    "linalg::LinalgDialect", "LLVM::LLVMDialect",
    "memref::MemRefDialect", "scf::SCFDialect", "tensor::TensorDialect",
    "vector::VectorDialect"];

def ScheduleForCPUPass : Pass<"tk-schedule-for-cpu"> {
  let summary = "Replace kernel ops on memrefs by their CPU schedules";
  let description = [{
    The step of `--convert-tk-to-vector` that tk's own pipelines take, after
    deallocation. It leaves `tk.check` and `tk.concurrency`, and scratch memory
    on the stack of each parallel loop, which must become a function. Reports
    an op of tk that is still on tensors.
  }];
  let options = [Tk_TripleOption, Tk_ChipOption, Tk_TuneOption, Tk_ExplainOption];
  let dependentDialects = Tk_VectorDialects;
}

def ConvertTkToVectorPass : Pass<"convert-tk-to-vector"> {
  let summary = "Lower tk's ops to vector code in parallel loops";
  let description = [{
    Each op becomes `scf` and `vector` code on memrefs, for the vector width of
    the target processor. Every `scf.parallel` is right in any order, and also
    serially. Results do not depend on `threads`.

    An op on tensors first takes in its elementwise neighbours, and is then
    bufferized on its own; the program around it stays on tensors, and its
    deallocation frees the op's buffers too. To let a scatter work in place, run
    `--tk-form-kernels`, bufferize and deallocate before this pass.
  }];
  let options = [
    Tk_TripleOption,
    Tk_ChipOption,
    Tk_ThreadsOption,
    Tk_DeallocationFollowsOption,
    Tk_TuneOption,
    Tk_ExplainOption,
  ];
  let dependentDialects = Tk_VectorDialects;
}

#endif // TK_CONVERSION_TKTOVECTOR_PASSES_TD
