//===- Passes.td - From gpu.launch to the runtime ----------*- tablegen -*-===//

#ifndef TK_CONVERSION_GPUTORUNTIME_PASSES_TD
#define TK_CONVERSION_GPUTORUNTIME_PASSES_TD

include "mlir/Pass/PassBase.td"

def OffloadAccessesPass : Pass<"tk-offload-accesses", "func::FuncOp"> {
  let summary = "Move what the host does to device memory into launches";
  let description = [{
    Every memref is device memory. Stores, and loops and branches that only
    access memory and compute, become launches of one thread. That leaves the
    host with `memref.load` and `memref.copy`, which the runtime carries out.

    A buffer of a scalar or of sizes that no launch uses moves to the stack.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "gpu::GPUDialect", "memref::MemRefDialect"
  ];
}

def ConvertGPUToRuntimePass : Pass<"tk-convert-gpu-to-runtime", "ModuleOp"> {
  let summary = "Outline launches as kernels, and call the runtime to run them";
  let description = [{
    All kernels go into one `gpu.module`. The host's launches, loads, copies and
    uses of globals become calls, which `--convert-tk-to-llvm` completes.

    A `tk.check` in a launch records its failure on the device and ends the
    thread, and later kernels of the call return at once.
  }];
  let options = [
    Option<"chip", "chip", "std::string", "\"\"",
           "The oldest GPU to run on; sm_80 by default">,
  ];
  let dependentDialects = [
    "arith::ArithDialect", "cf::ControlFlowDialect", "func::FuncDialect",
    "gpu::GPUDialect", "LLVM::LLVMDialect", "NVVM::NVVMDialect",
    "scf::SCFDialect"
  ];
}

def ConvertKernelsToNVVMPass
    : Pass<"tk-convert-kernels-to-nvvm", "gpu::GPUModuleOp"> {
  let summary = "Lower what is particular to a GPU, without libdevice";
  let description = [{
    Lowers `gpu` ops to NVVM and expands the `math` ops that PTX has no
    instruction for, or says that it cannot. What is left lowers as on the host.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "LLVM::LLVMDialect", "math::MathDialect",
    "memref::MemRefDialect", "NVVM::NVVMDialect", "scf::SCFDialect",
    "vector::VectorDialect"
  ];
}

#endif // TK_CONVERSION_GPUTORUNTIME_PASSES_TD
