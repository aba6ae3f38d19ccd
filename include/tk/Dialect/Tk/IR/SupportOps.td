//===- SupportOps.td - What lowerings ask of their host ----*- tablegen -*-===//
//
// These ops live between a lowering and the end of a pipeline. tk's pipelines
// turn them into calls to the runtime; the --convert-tk-to-* passes turn them
// into upstream ops for other compilers.
//
//===----------------------------------------------------------------------===//

#ifndef TK_DIALECT_TK_IR_SUPPORTOPS_TD
#define TK_DIALECT_TK_IR_SUPPORTOPS_TD

include "mlir/Interfaces/SideEffectInterfaces.td"
include "tk/Dialect/Tk/IR/TkBase.td"

def Tk_CallStatus : Resource<"::mlir::tk::CallStatus">;

def Tk_CheckOp : Tk_Op<"check", [MemoryEffects<[MemWrite<Tk_CallStatus>]>]> {
  let summary = "Fails the call unless a condition holds";
  let description = [{
    If `condition` is false, nothing after the op runs and the call fails with
    `message`, in which each `{}` stands for the next of `values`.

    ```mlir
    tk.check %ok, "axis {} is out of range for rank 2" (%axis)
    ```
  }];
  let arguments = (ins I1:$condition, StrAttr:$message, Variadic<I64>:$values);
  let assemblyFormat = "$condition `,` $message (` ` `(` $values^ `)`)? attr-dict";
  let hasCanonicalizeMethod = 1;
  let hasVerifier = 1;
}

def Tk_ConcurrencyOp : Tk_Op<"concurrency", [Pure]> {
  let summary = "How many iterations of a parallel loop can run at once";
  let description = [{
    At least 1, and 1 within a task. It may decide how work is divided, but
    never the order of arithmetic.
  }];
  let results = (outs Index:$result);
  let assemblyFormat = "attr-dict";
}

#endif // TK_DIALECT_TK_IR_SUPPORTOPS_TD
