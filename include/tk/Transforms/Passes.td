//===- Passes.td - Passes within the same dialects ---------*- tablegen -*-===//

#ifndef TK_TRANSFORMS_PASSES_TD
#define TK_TRANSFORMS_PASSES_TD

include "tk/PassOptions.td"

//===----------------------------------------------------------------------===//
// Program
//===----------------------------------------------------------------------===//

def VerifyProgramPass : Pass<"tk-verify-program", "ModuleOp"> {
  let summary = "Report types and ops that the pipelines cannot lower";
  let description = [{
    Runs while the ops are still those that the user wrote, and changes nothing.
    Checks the signatures of public functions, types, dialects, constants, the
    depth of regions, and the length of each function with its calls inlined.
  }];
}

def LiftBranchesPass : Pass<"tk-lift-branches", "func::FuncOp"> {
  let summary = "Turn the branches of cf into scf";
  let description = [{
    Each function and `scf.execute_region` ends up with one block, which
    bufferization, deallocation and inlining need. A path that does not define a
    tensor passes an empty one.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "scf::SCFDialect", "tensor::TensorDialect",
    "ub::UBDialect"
  ];
}

def CreateEntriesPass : Pass<"tk-create-entries", "ModuleOp"> {
  let summary = "Give each public function an entry for the runtime to call";
  let description = [{
    An entry takes and returns only tensors, and may write only to donated
    arguments. The program's own symbols become private and get a prefix, so
    that none clashes with libc's or the runtime's.
  }];
  let dependentDialects = [
    "bufferization::BufferizationDialect", "tensor::TensorDialect"
  ];
}

def InlineCallsPass : Pass<"tk-inline-calls", "ModuleOp"> {
  let summary = "Inline calls into the public functions, in linear time";
  let description = [{
    A function stays a call if it is recursive or has several blocks. So does
    every 32nd of a chain, and one with several callers that has a chain of
    eight more such functions below it, except in the body of an op such as
    `linalg.generic`. Nothing is folded or deleted.
  }];
}

def MergeEntriesPass : Pass<"tk-merge-entries", "ModuleOp"> {
  let summary = "Keep one of several equal entries, and list the others' names";
  let description = [{
    Entries that differ only in their names are compiled once. The first stays,
    and its `tk.aliases` lists the others.
  }];
}

def CreateShapeFunctionsPass : Pass<"tk-create-shape-functions", "ModuleOp"> {
  let summary = "Give each entry with dynamic results one that finds their sizes";
  let description = [{
    The shape function is a copy of the entry that returns a vector of sizes for
    each result, less all that those sizes do not depend on.
  }];
  let dependentDialects = [
    "affine::AffineDialect", "arith::ArithDialect", "tensor::TensorDialect"
  ];
}

def InsertChecksPass : Pass<"tk-insert-checks", "func::FuncOp"> {
  let summary = "Make undefined behaviour of upstream ops a failed call";
  let description = [{
    Guards sizes, indices and divisors in linalg, tensor, arith and scf ops with
    `tk.check`, and turns `cf.assert` into it. Must run before canonicalization,
    which assumes all that is checked.
  }];
  let dependentDialects = [
    "affine::AffineDialect", "arith::ArithDialect", "linalg::LinalgDialect",
    "tensor::TensorDialect", "TkDialect"
  ];
}

def OutlineKernelsPass : Pass<"tk-outline-kernels", "ModuleOp"> {
  let summary = "Give each kernel of a long function a function of its own";
  let description = [{
    LLVM's time grows with the square of the loops in a function. So where one
    has more than 16 kernel ops, linalg ops and innermost loops, these become
    calls. Runs after bufferization.
  }];
  let options = [
    Option<"share", "share", "bool", "true", "Let equal kernels share a function">,
    Option<"copies", "copies", "bool", "true", "Count memref.copy as a kernel">
  ];
  let dependentDialects = ["func::FuncDialect", "scf::SCFDialect"];
}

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

//===----------------------------------------------------------------------===//
// Donation
//===----------------------------------------------------------------------===//

def TrackDonorsPass : Pass<"tk-track-donors", "ModuleOp"> {
  let summary = "Return what each donated argument must hold after a scatter";
  let description = [{
    Each such argument adds a result to its entry, so that no pass can lose the
    scatter. Reports a program for which there is no one answer.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "scf::SCFDialect", "tensor::TensorDialect"
  ];
}

def KeepDonationsPass : Pass<"tk-keep-donations", "func::FuncOp"> {
  let summary = "Let a scatter into a donated argument bufferize in place";
  let description = [{
    Whatever reads the old destination during or after the scatter gets a copy.
    Whatever else would only overwrite it gets a new tensor. Another tensor that
    a branch or a select may give in place of the result is copied.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "bufferization::BufferizationDialect",
    "scf::SCFDialect", "tensor::TensorDialect"
  ];
}

def FillDonorsPass : Pass<"tk-fill-donors", "func::FuncOp"> {
  let summary = "Move the results of tk-track-donors into their arguments";
  let description = [{
    Runs after bufferization, and copies only what that has left elsewhere.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "memref::MemRefDialect", "scf::SCFDialect"
  ];
}

//===----------------------------------------------------------------------===//
// Fusion
//===----------------------------------------------------------------------===//

def PrepareFusionPass : Pass<"tk-prepare-fusion", "func::FuncOp"> {
  let summary = "Spell elementwise work as linalg ops with straight-line bodies";
  let description = [{
    Splats become fills, `tensor.generate` becomes a map, and copies go. In a
    body, `affine` and `index` formulas become `arith`, a harmless `scf.if` a
    select, and a `tensor.extract` at constant indices an input.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "complex::ComplexDialect", "linalg::LinalgDialect",
    "tensor::TensorDialect"
  ];
}

def FuseLinalgPass : Pass<"tk-fuse-linalg", "func::FuncOp"> {
  let summary = "Fuse elementwise linalg ops into elementwise ops and reductions";
  let description = [{
    A producer moves into its only reader, and every rounding stays. It does not
    if it would be computed more than once, if that would cost an update in place
    a copy, or if either op transposes or is a contraction.

    A contraction reads the source of a transpose or a broadcast in place, unless
    another op needs the result. A scatter or a gather of a transposed tensor may
    take another axis of that tensor instead. Other transposes of constants
    become constants.
  }];
  let dependentDialects = [
    "affine::AffineDialect", "arith::ArithDialect", "linalg::LinalgDialect"
  ];
}

//===----------------------------------------------------------------------===//
// Bufferization
//===----------------------------------------------------------------------===//

def SplitUpdatesPass : Pass<"tk-split-updates", "ModuleOp"> {
  let summary = "Cut a long chain of updates into functions, for bufferization";
  let description = [{
    Bufferization takes time cubic in the length of a chain of updates to one
    tensor. A chain of more than 96 becomes calls of functions that hold 32 each,
    and that still work in place.
  }];
  let dependentDialects = [
    "affine::AffineDialect", "arith::ArithDialect",
    "bufferization::BufferizationDialect", "scf::SCFDialect",
    "tensor::TensorDialect"
  ];
}

def PrepareBufferizationPass : Pass<"tk-prepare-bufferization", "func::FuncOp"> {
  let summary = "Avoid needless buffers, and report what cannot bufferize";
  let description = [{
    Computes sizes without the tensors that they are of, and replaces a large
    splat by a fill. Reports an op on tensors that has no bufferization.
  }];
  let dependentDialects = [
    "affine::AffineDialect", "bufferization::BufferizationDialect",
    "complex::ComplexDialect", "linalg::LinalgDialect", "tensor::TensorDialect"
  ];
}

//===----------------------------------------------------------------------===//
// Math
//===----------------------------------------------------------------------===//

def ExpandMathPass : Pass<"tk-expand-math"> {
  let summary = "Expand math functions and 16-bit floats into plain arithmetic";
  let description = [{
    On scalars and vectors, replaces `exp`, `exp2`, `expm1`, `log`, `log2`,
    `log10`, `log1p`, `tanh`, `erf`, and powers of -1, 0.5, 1, 2, 3 and 4 by
    arithmetic that is within 4 units in the last place. Other functions are
    left to libm.

    f16 and bf16 ops compute in a wider type, and each result is rounded.
    Conversions that the processor lacks become integer arithmetic, and round
    once, to nearest even.
  }];
  let options = [Tk_TripleOption, Tk_ChipOption];
  let dependentDialects = ["arith::ArithDialect", "math::MathDialect",
                           "vector::VectorDialect"];
}

//===----------------------------------------------------------------------===//
// Workarounds
//===----------------------------------------------------------------------===//

def InlineResourcesPass : Pass<"tk-inline-resources", "ModuleOp"> {
  let summary = "Turn each dense_resource into dense elements";
  let description = [{
    Upstream folds no resource, and translates only those of some types and
    ranks. Expects a program that `--tk-verify-program` accepts.
  }];
}

def DecomposeTensorOpsPass : Pass<"tk-decompose-tensor-ops", "func::FuncOp"> {
  let summary = "Spell out ops that upstream lowers wrongly or not at all";
  let description = [{
    Rewrites `complex.log`, `complex.sub`, `linalg.pack`, `linalg.unpack`,
    `math.clampf`, `tensor.bitcast`, `tensor.gather`, a `linalg.map` that reads
    its destination, an `scf.index_switch` that gives tensors, and elementwise ops
    on tensors with dynamic sizes. Must run before canonicalization.
  }];
  let dependentDialects = [
    "affine::AffineDialect", "arith::ArithDialect", "linalg::LinalgDialect",
    "math::MathDialect", "tensor::TensorDialect"
  ];
}

def CanonicalizePass : Pass<"tk-canonicalize"> {
  let summary = "Canonicalize, without the patterns that change a result";
  let description = [{
    As `--canonicalize`, but it keeps both roundings where an integer becomes a
    float and then a narrower one, both of two index casts through a narrower
    type, and a `linalg.generic` that only copies. It does nothing if a graph
    region has an op that uses a later one.
  }];
}

def GuardBufferizationPass : Pass<"tk-guard-bufferization", "func::FuncOp"> {
  let summary = "Rewrite the ops that upstream would bufferize wrongly";
  let description = [{
    An empty tensor is neither padded nor concatenated, a linalg op keeps the
    elements that it does not write, and a function that is no entry returns a
    copy of a constant. Marks results for `--tk-separate-results`. Must run just
    before bufferization: canonicalization would undo it.
  }];
  let dependentDialects = [
    "affine::AffineDialect", "arith::ArithDialect",
    "bufferization::BufferizationDialect", "tensor::TensorDialect"
  ];
}

def OrderConstantsPass : Pass<"tk-order-constants", "ModuleOp"> {
  let summary = "Name and order bufferization's constants by their first use";
  let description = [{
    Bufferization visits functions in the order of their addresses, so the
    globals that it makes differ from one run to the next.
  }];
}

def SeparateResultsPass : Pass<"tk-separate-results", "func::FuncOp"> {
  let summary = "Copy a result that is in the buffer of an earlier one";
  let description = [{
    Bufferization lets a caller update one result of a call while it reads
    another, even if the callee returns one buffer for both. Runs after it, on the
    results that `--tk-guard-bufferization` has marked, and compares addresses at
    run time.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "memref::MemRefDialect", "scf::SCFDialect"
  ];
}

def DecomposeBufferOpsPass : Pass<"tk-decompose-buffer-ops", "func::FuncOp"> {
  let summary = "Spell out strided copies and dynamic expansions of memrefs";
  let description = [{
    A `memref.copy` with a layout becomes a `linalg.copy`, which needs no library.
    A `memref.expand_shape` to dynamic sizes becomes a `memref.reinterpret_cast`.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "linalg::LinalgDialect", "memref::MemRefDialect"
  ];
}

def LinalgToLoopsPass : Pass<"tk-linalg-to-loops"> {
  let summary = "Lower linalg on buffers to loops, which an empty op never enters";
  let description = [{
    As `--convert-linalg-to-loops`, but the outermost loop is empty if any is.
    Beside a size of 0, the others can be too large to loop over.
  }];
  let dependentDialects = [
    "affine::AffineDialect", "arith::ArithDialect", "memref::MemRefDialect",
    "scf::SCFDialect"
  ];
}

def BFloatToBitsPass : Pass<"tk-bf16-to-bits"> {
  let summary = "Replace the type bf16 by i16 in the LLVM dialect";
  let description = [{
    On x86, LLVM carries a bf16 value from one block to the next as an f32, and
    rounds it back by calling a function that libgcc may lack. After
    `--tk-expand-math` bf16 values are only moved, so their bits do as well.
    Run this last: it changes the signatures of functions too.
  }];
}

#endif // TK_TRANSFORMS_PASSES_TD
