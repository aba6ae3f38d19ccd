//===- Passes.td - tk's ops as calls to oneDNN -------------*- tablegen -*-===//

#ifndef TK_CONVERSION_TKTOONEDNN_PASSES_TD
#define TK_CONVERSION_TKTOONEDNN_PASSES_TD

include "mlir/Pass/PassBase.td"

def ConvertTkToOneDNNPass : Pass<"convert-tk-to-onednn", "ModuleOp"> {
  let summary = "Lower to calls to oneDNN, and the rest to vector code";
  let description = [{
    f32 softmax, `linalg.matmul` and CSR sparse_matmul become parallel loops
    that hand tiles to `libTkOneDNNRuntime.so`. Each keeps its original beside
    it, for when the library or the operands turn out not to suit. tk's ops that
    remain are then lowered as by `--convert-tk-to-vector`.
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
           "kept">,
    Option<"explain", "explain", "bool", "false",
           "Emit a remark on each op that says where it runs, and why">,
  ];
  let dependentDialects = ["func::FuncDialect", "tk::TkDialect"];
}

#endif // TK_CONVERSION_TKTOONEDNN_PASSES_TD
