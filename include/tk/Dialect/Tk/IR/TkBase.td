//===- TkBase.td - The tk dialect and its enums ------------*- tablegen -*-===//

#ifndef TK_DIALECT_TK_IR_TKBASE_TD
#define TK_DIALECT_TK_IR_TKBASE_TD

include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"

def Tk_Dialect : Dialect {
  let name = "tk";
  let cppNamespace = "::mlir::tk";
  let summary = "Tensor ops with one meaning on every target";
  let description = [{
    The ops take and return ranked tensors and never change their operands.
    Any size may be zero. Static and dynamic sizes mix freely: two sizes *agree*
    if they are equal when the program runs. Trailing keywords are optional and
    come in any order.

    | name | element types |
    |---|---|
    | *float* | `f16`, `bf16`, `f32`, `f64` |
    | *integer* | `i8`, `i16`, `i32`, `i64` (read as signed); `ui8`, `ui16`, `ui32`, `ui64` |
    | *complex* | `complex<f32>`, `complex<f64>` |
    | *index* | `i32`, `i64`, `index` |

    **Arithmetic.** Integers wrap. `f16` and `bf16` compute and accumulate in
    `f32` or wider, and round once. A complex product is
    (ac - bd) + (ad + bc)i, with no rescue of infinities. Offsets are computed in
    64 bits whatever the index type. Where an op gives no tighter bound, a sum of
    n terms errs by at most n·eps times the sum of their magnitudes, and a
    product by n·eps, relatively, barring overflow and underflow. The bounds hold
    on every target; within them, targets may differ, and so may the static and
    dynamic forms of a program. In a scan or a scatter, a sum of nothing but -0
    is -0. `min` and `max` of -0 and +0 give either.

    **Repeatability.** On a CPU the order of arithmetic depends only on the
    operands and the processor, so every run gives the same bits, on any number
    of threads. `deterministic` asks the same of a target that would otherwise
    race, such as a GPU.

    **Failure.** The verifier rejects what the types show to be wrong, and its
    message cites the numbered constraint. What shows only at run time (sizes
    that disagree, an axis or index out of range) fails the call with a message.
    An op whose result is unused may be deleted along with its checks, but an op
    that can fail is never hoisted past its guard.

    **Donation.** A public function's arguments are read-only, unless a tensor
    argument is marked `{tk.donated}`. When a scatter into it runs, that buffer
    holds the scatter's result after the call, whether or not the result is
    returned or used. A result of the function that is this one is that same
    buffer. Donation never changes a result: an op that still needs the old
    value gets it.

    - A scatter goes *into* the argument if its destination is the argument, or
      is an update of such a tensor: the result of a scatter, of an insertion, of
      a `linalg` op that reads its `outs`, or of a `linalg.fill` that is the
      tensor's only use and has one itself, outside of loops. Casts, reshapes,
      selects, branches, loops and calls may lie between.
    - These count as scatters too: an update on the only way from one scatter to
      the next, as in their loop; putting back a slice that was scattered into; and
      `bufferization.materialize_in_destination`.
    - Of several scatters, the first that the function returns gets the buffer,
      and otherwise the last that ran.
    - The program does not compile if it returns none of them, and two can run of
      which the later does not build on the earlier; nor if they are in a
      parallel loop or in an op's body.
    - If none runs, the buffer is unchanged, unless an op other than a scatter
      has taken it for its result.

    The scatter works in place. It costs a copy only if the old value is needed
    later, if the last scatter's result is updated further, or if only the run can
    tell which tensor it goes into.

    Constraints on every op:

    - (G1) No tensor has a rank above 64.
    - (G2) No tensor has an encoding.
  }];
  let dependentDialects = ["::mlir::tensor::TensorDialect"];
  let useDefaultAttributePrinterParser = 1;
  let hasOperationAttrVerify = 1;
  let hasRegionArgAttrVerify = 1;
  let hasRegionResultAttrVerify = 1;
  let extraClassDeclaration = [{
    /// Marks a function argument whose buffer the function may overwrite.
    static constexpr ::llvm::StringLiteral kDonatedAttrName = "tk.donated";

    /// The highest rank that an op accepts.
    static constexpr int64_t kMaxRank = 64;

  private:
    void registerOps();
    void registerSupportOps();
    void attachBufferization();
  }];
}

class Tk_Op<string mnemonic, list<Trait> traits = []>
    : Op<Tk_Dialect, mnemonic, traits>;

def Tk_CombinerKind : I32Enum<"CombinerKind", "how two elements combine", [
    I32EnumCase<"Assign", 0, "assign">,
    I32EnumCase<"Add", 1, "add">,
    I32EnumCase<"Sub", 2, "sub">,
    I32EnumCase<"Mul", 3, "mul">,
    I32EnumCase<"Min", 4, "min">,
    I32EnumCase<"Max", 5, "max">,
    I32EnumCase<"LogAddExp", 6, "logaddexp">]> {
  let cppNamespace = "::mlir::tk";
}
def Tk_CombinerKindAttr : EnumAttr<Tk_Dialect, Tk_CombinerKind, "kind"> {
  let assemblyFormat = "`<` $value `>`";
}

def Tk_OutOfBounds : I32Enum<"OutOfBounds", "what a bad index does", [
    I32EnumCase<"Error", 0, "error">,
    I32EnumCase<"Skip", 1, "skip">]> {
  let cppNamespace = "::mlir::tk";
}
def Tk_OutOfBoundsAttr : EnumAttr<Tk_Dialect, Tk_OutOfBounds, "out_of_bounds"> {
  let assemblyFormat = "`<` $value `>`";
}

def Tk_SparseFormat : I32Enum<"SparseFormat", "how a sparse matrix is stored", [
    I32EnumCase<"Coo", 0, "coo">,
    I32EnumCase<"Csr", 1, "csr">]> {
  let cppNamespace = "::mlir::tk";
}
def Tk_SparseFormatAttr : EnumAttr<Tk_Dialect, Tk_SparseFormat, "format"> {
  let assemblyFormat = "`<` $value `>`";
}

def Tk_Grouping : I32Enum<"Grouping", "how entries fall into segments", [
    I32EnumCase<"Offsets", 0, "offsets">,
    I32EnumCase<"Ids", 1, "ids">]> {
  let cppNamespace = "::mlir::tk";
}
def Tk_GroupingAttr : EnumAttr<Tk_Dialect, Tk_Grouping, "grouping"> {
  let assemblyFormat = "`<` $value `>`";
}

def Tk_StageKind : I32Enum<"StageKind", "what a stage combines", [
    I32EnumCase<"Entry", 0, "entry">,
    I32EnumCase<"Softmax", 1, "softmax">,
    I32EnumCase<"Segment", 2, "segment">]> {
  let cppNamespace = "::mlir::tk";
}

def Tk_StageAttr : AttrDef<Tk_Dialect, "Stage"> {
  let summary = "One step of tk.kernel.segments";
  let mnemonic = "stage";
  let parameters = (ins
    StringRefParameter<"the op that it stands for">:$origin,
    EnumParameter<Tk_StageKind>:$kind,
    EnumParameter<Tk_CombinerKind>:$combiner,
    "unsigned":$readerRank, "unsigned":$writerRank,
    DefaultValuedParameter<"bool", "true">:$stored,
    DefaultValuedParameter<"bool", "false">:$log,
    DefaultValuedParameter<"bool", "false">:$zeroIfMasked);
  let assemblyFormat = "`<` struct(params) `>`";
}

#endif // TK_DIALECT_TK_IR_TKBASE_TD
