//===- Passes.td - The GPU schedules -----------------------*- tablegen -*-===//

#ifndef TK_CONVERSION_TKTOGPU_PASSES_TD
#define TK_CONVERSION_TKTOGPU_PASSES_TD

include "tk/PassOptions.td"

defvar Tk_GPUDialects = [
    "arith::ArithDialect", "bufferization::BufferizationDialect",
    "cf::ControlFlowDialect", "complex::ComplexDialect", "gpu::GPUDialect",
    "LLVM::LLVMDialect", "math::MathDialect", "memref::MemRefDialect",
    "NVVM::NVVMDialect", "scf::SCFDialect", "tensor::TensorDialect",
    "linalg::LinalgDialect", "vector::VectorDialect"];

def ScheduleForGPUPass : Pass<"tk-schedule-for-gpu"> {
  let summary = "Replace kernel ops on memrefs by their launches";
  let description = [{
    The step of `--convert-tk-to-gpu` that tk's own pipelines take. It leaves
    `tk.check`, and reports an op of tk that is still on tensors.
  }];
  let options = [Tk_GpuChipOption, Tk_TuneOption, Tk_ExplainOption];
  let dependentDialects = Tk_GPUDialects;
}

def ConvertTkToGPUPass : Pass<"convert-tk-to-gpu"> {
  let summary = "Lower tk ops to gpu.launch";
  let description = [{
    Replaces each op, on tensors or as a kernel op on memrefs, by launches for a
    GPU with warps of 32 threads. Every memref is taken to be device memory, and
    launches, allocations and deallocations to run in order on one stream.

    Only upstream ops remain, and a run-time check becomes a `cf.assert`. One
    that depends on data stands in a launch of one thread, and later launches
    must not run if it fails.
  }];
  let options = [Tk_GpuChipOption, Tk_TuneOption, Tk_ExplainOption];
  let dependentDialects = Tk_GPUDialects;
}

#endif // TK_CONVERSION_TKTOGPU_PASSES_TD
