//===- KernelOps.td - The form that schedules start from ---*- tablegen -*-===//
//
// On its way to a tuned target, each tensor op becomes a kernel op. These are
// internal: destination-style, bufferizable, and past their shape checks.
//
// A kernel op gets its dense elements from a *reader* region and passes results
// through a *writer* region. Both are like the body of an elementwise
// linalg.generic, so elementwise neighbours fuse into them:
//
//   %y = tk.kernel.softmax axis(1)
//     reads(%x, %mask : tensor<4x8xf32>, tensor<8xf32>) by [#id, #column] {
//     ^bb0(%a: f32, %b: f32):
//       %sum = arith.addf %a, %b : f32
//       tk.kernel.yield %sum : f32
//     } writes() by [] {
//     ^bb0(%element: f32):
//       tk.kernel.yield %element : f32
//     } into %init : tensor<4x8xf32> -> tensor<4x8xf32>
//
//===----------------------------------------------------------------------===//

#ifndef TK_DIALECT_TK_IR_KERNELOPS_TD
#define TK_DIALECT_TK_IR_KERNELOPS_TD

include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/DestinationStyleOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "tk/Dialect/Tk/IR/TkBase.td"

def Tk_KernelOpInterface : OpInterface<"KernelOpInterface"> {
  let cppNamespace = "::mlir::tk";
  let description = "An op with destinations, a reader and a writer.";
  let methods = [
    InterfaceMethod<"The destinations, which have one shape.",
                    "::mlir::MutableOperandRange", "getDpsInitsMutable">,
    InterfaceMethod<"Whether the destination's contents matter.", "bool",
                    "readsInit">,
    InterfaceMethod<"The rank of the reader's iteration space.", "int64_t",
                    "getReaderRank">,
    InterfaceMethod<"", "::mlir::MutableOperandRange",
                    "getReaderInputsMutable">,
    InterfaceMethod<"", "::mlir::MutableOperandRange",
                    "getWriterInputsMutable">,
    InterfaceMethod<"", "::mlir::ArrayAttr", "getReaderMaps">,
    InterfaceMethod<"", "::mlir::ArrayAttr", "getWriterMaps">,
    InterfaceMethod<"", "void", "setReaderMapsAttr",
                    (ins "::mlir::ArrayAttr":$maps)>,
    InterfaceMethod<"", "void", "setWriterMapsAttr",
                    (ins "::mlir::ArrayAttr":$maps)>,
    InterfaceMethod<"", "::mlir::Region &", "getReader">,
    InterfaceMethod<"", "::mlir::Region &", "getWriter">,
  ];
  let verify = "return ::mlir::tk::verifyKernelOp($_op);";
  let verifyWithRegions = 1;
}

def Tk_TensorOrMemRef : AnyTypeOf<[AnyRankedTensor, AnyStridedMemRef]>;

// With `onTuples`, the reader yields several elements, and the writer turns them
// into one for each of several destinations.
class Tk_KernelOp<string mnemonic, dag ownArguments, string ownFormat,
                  bit onTuples = 0>
    : Tk_Op<"kernel." # mnemonic, [
        AttrSizedOperandSegments, DestinationStyleOpInterface,
        Tk_KernelOpInterface,
        DeclareOpInterfaceMethods<MemoryEffectsOpInterface>,
        DeclareOpInterfaceMethods<RegionBranchOpInterface>]> {
  let arguments = !con(ownArguments, (ins
    Variadic<AnyType>:$reader_inputs, AffineMapArrayAttr:$reader_maps,
    Variadic<AnyType>:$writer_inputs, AffineMapArrayAttr:$writer_maps,
    !if(onTuples, Variadic<Tk_TensorOrMemRef>, Tk_TensorOrMemRef):$init));
  let results = (outs
    !if(onTuples, Variadic<AnyRankedTensor>, Optional<AnyRankedTensor>):$output);
  let regions = (region SizedRegion<1>:$reader, SizedRegion<1>:$writer);
  let assemblyFormat = ownFormat # [{
    `reads` `(` ($reader_inputs^ `:` type($reader_inputs))? `)`
    `by` $reader_maps $reader
    `writes` `(` ($writer_inputs^ `:` type($writer_inputs))? `)`
    `by` $writer_maps $writer
    `into` $init attr-dict `:` type($init) (`->` type($output)^)?
  }];
  let extraClassDeclaration = [{
    bool readsInit();
    int64_t getReaderRank();
    ::mlir::MutableOperandRange getDpsInitsMutable() {
      return getInitMutable();
    }
  }];
  let extraClassDefinition = [{
    void $cppClass::getEffects(
        ::llvm::SmallVectorImpl<::mlir::MemoryEffects::EffectInstance> &out) {
      getKernelEffects(*this, out);
    }
    void $cppClass::getSuccessorRegions(
        ::mlir::RegionBranchPoint,
        ::llvm::SmallVectorImpl<::mlir::RegionSuccessor> &out) {
      getKernelSuccessors(*this, out);
    }
  }];
}

def Tk_SoftmaxKernelOp : Tk_KernelOp<"softmax",
    (ins I64Attr:$axis, UnitAttr:$log, UnitAttr:$zero_if_masked), [{
      `axis` `(` $axis `)` oilist(`log` $log | `zero_if_masked` $zero_if_masked)
    }]> {
  let summary = "tk.softmax, whose reader has the shape of the result";
}

def Tk_ScanKernelOp : Tk_KernelOp<"scan",
    (ins Tk_CombinerKindAttr:$kind, I64Attr:$axis, UnitAttr:$exclusive,
         UnitAttr:$reverse, UnitAttr:$deterministic), [{
      $kind `axis` `(` $axis `)`
      oilist(`exclusive` $exclusive | `reverse` $reverse
           | `deterministic` $deterministic)
    }]> {
  let summary = "tk.scan, whose reader has the shape of the result";
}

def Tk_AssociativeScanKernelOp : Tk_KernelOp<"associative_scan",
    (ins Variadic<AnyType>:$identity, Variadic<AnyType>:$initial, I64Attr:$axis,
         UnitAttr:$exclusive, UnitAttr:$reverse, UnitAttr:$deterministic), [{
      `identity` `(` $identity `:` type($identity) `)` `axis` `(` $axis `)`
      oilist(`initial` `(` $initial `:` type($initial) `)`
           | `exclusive` $exclusive | `reverse` $reverse
           | `deterministic` $deterministic)
      `combines` $combiner
    }], /*onTuples=*/1> {
  let summary = "tk.associative_scan, whose reader has the shape of the results";
  let description = [{
    The combiner can run on vectors, and on any values at all.
  }];
  let regions = (region SizedRegion<1>:$reader, SizedRegion<1>:$writer,
                        SizedRegion<1>:$combiner);
}

def Tk_ScatterKernelOp : Tk_KernelOp<"scatter",
    (ins Tk_CombinerKindAttr:$kind, Tk_TensorOrMemRef:$indices,
         Tk_OutOfBoundsAttr:$out_of_bounds, UnitAttr:$wrap_negative,
         UnitAttr:$unique, UnitAttr:$deterministic), [{
      $kind `at` `(` $indices `:` type($indices) `)`
      `out_of_bounds` `` $out_of_bounds
      oilist(`wrap_negative` $wrap_negative | `unique` $unique
           | `deterministic` $deterministic)
    }]> {
  let summary = "tk.scatter_nd in place, whose reader gives the updates";
  let description = [{
    Most elements are never written, so the writer must yield its argument.
  }];
}

def Tk_SparseMatmulKernelOp : Tk_KernelOp<"sparse_matmul",
    (ins Tk_SparseFormatAttr:$format, Variadic<Tk_TensorOrMemRef>:$structure,
         Tk_TensorOrMemRef:$values, Index:$inner_size, UnitAttr:$adjoint,
         Tk_OutOfBoundsAttr:$out_of_bounds, UnitAttr:$deterministic), [{
      $format `(` $structure `:` type($structure) `)`
      `values` `(` $values `:` type($values) `)` `inner` `(` $inner_size `)`
      `out_of_bounds` `` $out_of_bounds
      oilist(`adjoint` $adjoint | `deterministic` $deterministic)
    }]> {
  let summary = "tk.sparse_matmul, whose reader gives op(B)";
  let description = [{
    op(A) has as many rows as the result, and `inner_size` columns.
  }];
}

def Tk_KernelIndexOp : Tk_Op<"kernel.index", [Pure]> {
  let summary = "The position of a reader or writer along one dimension";
  let arguments = (ins I64Attr:$dim);
  let results = (outs Index:$result);
  let assemblyFormat = "$dim attr-dict";
}

def Tk_KernelYieldOp : Tk_Op<"kernel.yield", [Pure, Terminator]> {
  let summary = "The elements that a region of a kernel op computes";
  let arguments = (ins Variadic<AnyType>:$elements);
  let assemblyFormat = "$elements attr-dict `:` type($elements)";
}

#endif // TK_DIALECT_TK_IR_KERNELOPS_TD
