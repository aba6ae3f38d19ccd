//===- KernelOpBase.td - What schedules start from ---------*- tablegen -*-===//
//
// On its way to a tuned target, each tensor op becomes a kernel op. These are
// internal: destination-style, bufferizable, and past their shape checks.
//
// A kernel op gets its elements and indices from *readers*, and passes results
// through a *writer*. Each of these *bodies* has inputs and an iteration space
// of its own, like an elementwise linalg.generic, so neighbours fuse into it:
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

#ifndef TK_DIALECT_TK_IR_KERNELOPBASE_TD
#define TK_DIALECT_TK_IR_KERNELOPBASE_TD

include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/DestinationStyleOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "tk/Dialect/Tk/IR/TkBase.td"

def Tk_KernelOpInterface : OpInterface<"KernelOpInterface"> {
  let cppNamespace = "::mlir::tk";
  let description = [{
    An op with destinations and bodies. Unless it has no destination, the first
    two bodies are a reader and its writer.
  }];
  let methods = [
    InterfaceMethod<"", "::mlir::MutableOperandRange", "getDpsInitsMutable">,
    InterfaceMethod<"Whether the destination's contents matter.", "bool",
                    "readsInit", (ins), "", "return false;">,
    InterfaceMethod<"What each body is for.",
      "::llvm::SmallVector<::mlir::tk::BodyRole>", "getBodyRoles", (ins), "",
      "return ::mlir::tk::detail::getDenseRoles($_op.getDpsInitsMutable());">,
    InterfaceMethod<"The tensor op's name, for messages.", "::llvm::StringRef",
                    "getTensorOpName">,
    InterfaceMethod<"Those of all bodies, in order.",
                    "::mlir::MutableOperandRange", "getInputsMutable">,
    InterfaceMethod<"For each body, a map for each of its inputs.",
                    "::mlir::ArrayAttr", "getMaps">,
    InterfaceMethod<"", "void", "setMapsAttr", (ins "::mlir::ArrayAttr":$maps)>,
    InterfaceMethod<"", "::llvm::MutableArrayRef<::mlir::Region>", "getBodies">,
  ];
  let extraSharedClassDeclaration = [{
    ::mlir::Region &getReader() { return $_op.getBodies()[0]; }
    ::mlir::Region &getWriter() { return $_op.getBodies()[1]; }
  }];
  let verify = "return ::mlir::tk::detail::verifyKernelOp($_op);";
  let verifyWithRegions = 1;
}

def Tk_TensorOrMemRef : AnyTypeOf<[AnyRankedTensor, AnyStridedMemRef]>;

// ODS wants the trait exactly where there is a list of operands besides `inputs`.
class Tk_SegmentSizesFor<dag ownArguments, bit hasOneInit> {
  bit hasList = !foldl(!not(hasOneInit), !range(!size(ownArguments)), found, i,
      !or(found, !isa<Variadic>(!getdagarg<Constraint>(ownArguments, i))));
  list<Trait> traits = !if(hasList, [AttrSizedOperandSegments], []);
}

// `overrides` declares the methods of the interface whose defaults do not suit
// the op. Without `hasOneInit`, it takes any number of destinations.
class Tk_KernelOpBase<string mnemonic, string tensorOpName, dag ownArguments,
                      string ownFormat, code overrides, bit hasOneInit>
    : Tk_Op<"kernel." # mnemonic,
            Tk_SegmentSizesFor<ownArguments, hasOneInit>.traits # [
        DestinationStyleOpInterface, RecursiveMemoryEffects,
        Tk_KernelOpInterface,
        DeclareOpInterfaceMethods<MemoryEffectsOpInterface>,
        DeclareOpInterfaceMethods<RegionBranchOpInterface>]> {
  let arguments = !con(ownArguments, (ins
    Variadic<AnyType>:$inputs, ArrayAttr:$maps,
    !if(hasOneInit, Tk_TensorOrMemRef, Variadic<Tk_TensorOrMemRef>):$init));
  let results = (outs !if(hasOneInit, Optional<AnyRankedTensor>,
                                      Variadic<AnyRankedTensor>):$output);
  let regions = (region VariadicRegion<SizedRegion<1>>:$bodies);
  let assemblyFormat = ownFormat # [{
    custom<Bodies>($inputs, type($inputs), $maps, $bodies) attr-dict
  }] # !if(hasOneInit, "`into` $init `:` type($init)",
                       "(`into` $init^ `:` type($init))?") # [{
    (`->` type($output)^)?
  }];
  let extraClassDeclaration = [{
    ::llvm::StringRef getTensorOpName() { return "}] # tensorOpName # [{"; }
    ::mlir::MutableOperandRange getDpsInitsMutable() {
      return getInitMutable();
    }
  }] # overrides;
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

// The kernel op of one tensor op. With `onTuples`, the reader yields several
// elements, and the writer turns them into one for each of several destinations.
class Tk_KernelOp<Op tensorOp, dag ownArguments, string ownFormat,
                  code overrides = "", bit onTuples = 0,
                  string mnemonic = tensorOp.opName>
    : Tk_KernelOpBase<mnemonic, tensorOp.opName, ownArguments, ownFormat,
                      overrides, !not(onTuples)>;

def Tk_CheckKernelOp : Tk_KernelOpBase<"check", "check",
    (ins Variadic<Index>:$sizes), "`over` `[` $sizes `]`", [{
      SmallVector<BodyRole> getBodyRoles() {
        return {{static_cast<int64_t>(getSizes().size())}};
      }
    }], hasOneInit = 0> {
  let summary = "Checks on data, apart from the op that relies on them";
  let description = [{
    The one body holds `tk.check` ops, and is safe where they fail. The call
    fails as if the body ran at each position of `sizes`, in row-major order.
  }];
}

def Tk_KernelIndexOp : Tk_Op<"kernel.index", [Pure]> {
  let summary = "The position of a reader or writer along one dimension";
  let arguments = (ins I64Attr:$dim);
  let results = (outs Index:$result);
  let assemblyFormat = "$dim attr-dict";
}

def Tk_KernelLookupOp : Tk_Op<"kernel.lookup", [
    AttrSizedOperandSegments,
    DeclareOpInterfaceMethods<MemoryEffectsOpInterface>,
    TypesMatchWith<"the result is an element of the table", "table", "result",
                   "::mlir::cast<::mlir::ShapedType>($_self).getElementType()">]> {
  let summary = "An element at a place that a body has computed";
  let description = [{
    ```mlir
    %column = tk.kernel.index 1
    %x = tk.kernel.lookup %table[%row, %column] chooses [0] if %exists : tensor<?x64xf32>
    ```

    This is what a gather becomes, in the body of a kernel op or a linalg op. It
    gives 0 where `mask` is false, and elsewhere the indices are in bounds. The
    dimensions that it does not choose along are walked from end to end.
  }];
  let arguments = (ins Tk_TensorOrMemRef:$table, Variadic<Index>:$indices,
                       DenseI64ArrayAttr:$chosen, Optional<I1>:$mask);
  let results = (outs AnyType:$result);
  let assemblyFormat = [{
    $table `[` $indices `]` `chooses` $chosen (`if` $mask^)? attr-dict
    `:` type($table)
  }];
  let hasVerifier = 1;
}

def Tk_KernelYieldOp : Tk_Op<"kernel.yield", [Pure, Terminator]> {
  let summary = "The elements that a region of a kernel op computes";
  let arguments = (ins Variadic<AnyType>:$elements);
  let assemblyFormat = "attr-dict ($elements^ `:` type($elements))?";
}

#endif // TK_DIALECT_TK_IR_KERNELOPBASE_TD
