//===- Passes.td - tk's ops as SIMD code on all cores ------*- tablegen -*-===//

#ifndef TK_CONVERSION_TKTOVECTOR_PASSES_TD
#define TK_CONVERSION_TKTOVECTOR_PASSES_TD

include "mlir/Pass/PassBase.td"

def ConvertTkToVectorPass : Pass<"convert-tk-to-vector"> {
  let summary = "Lower tk's ops to vector code in parallel loops";
  let description = [{
    Each op becomes `scf` and `vector` code on memrefs, for the vector width of
    the target processor. Every `scf.parallel` is right in any order, and also
    serially.

    An op on tensors first takes in its elementwise neighbours, and is then
    bufferized on its own; the program around it stays on tensors, and its
    deallocation frees the op's buffers too. To let a scatter work in place, run
    `--tk-form-kernels`, bufferize and deallocate before this pass.
  }];
  let options = [
    Option<"triple", "triple", "std::string", "\"\"",
           "The target triple; the host's by default">,
    Option<"chip", "chip", "std::string", "\"\"",
           "The target processor; the host's by default">,
    Option<"keepSupportOps", "keep-support-ops", "bool", "false",
           "Leave tk.check and tk.concurrency for tk's own pipeline">,
    Option<"threads", "threads", "unsigned", "1",
           "How many threads to divide work for, if tk.concurrency is not "
           "kept; results do not depend on it">,
  ];
  let dependentDialects = [
    "arith::ArithDialect", "bufferization::BufferizationDialect",
    "cf::ControlFlowDialect", "complex::ComplexDialect", "math::MathDialect",
    "LLVM::LLVMDialect",
    "memref::MemRefDialect", "scf::SCFDialect", "tensor::TensorDialect",
    "vector::VectorDialect"];
}

#endif // TK_CONVERSION_TKTOVECTOR_PASSES_TD
