//===- TensorOpBase.td - What tensor ops share -------------*- tablegen -*-===//
//
// Each op has a file in Ops/. Its description is the specification: docs/ops.md
// is generated from it, and the verifier and its tests cite its constraints.
//
//===----------------------------------------------------------------------===//

#ifndef TK_DIALECT_TK_IR_TENSOROPBASE_TD
#define TK_DIALECT_TK_IR_TENSOROPBASE_TD

include "mlir/Interfaces/DestinationStyleOpInterface.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "tk/Dialect/Tk/IR/TkBase.td"

def Tk_TensorOpInterface : OpInterface<"TensorOpInterface"> {
  let cppNamespace = "::mlir::tk";
  let description = [{
    An op that users write. Its results are tensors of one shape. Lowerings and
    the tiling build `checkShapes` first, and then one of the forms below it.
  }];
  let methods = [
    InterfaceMethod<[{
        Checks the sizes that the types leave open, and returns the shape of the
        results. That is valid even where a check fails.
      }],
      "::llvm::SmallVector<::mlir::Value>", "checkShapes",
      (ins "::mlir::OpBuilder &":$builder)>,
    InterfaceMethod<[{
        Builds the kernel op, and returns the results, whose types may be more
        or less static than the op's. It may take the op's regions away.
      }],
      "::llvm::SmallVector<::mlir::Value>", "buildKernel",
      (ins "::mlir::OpBuilder &":$builder, "::mlir::ValueRange":$shape)>,
    InterfaceMethod<
      "Why a tile must take all of a dimension; empty if it need not.",
      "::llvm::StringRef", "findTilingObstacle", (ins "int64_t":$dim)>,
    InterfaceMethod<"Builds the op that computes a tile of the results.",
      "::mlir::Operation *", "buildTile",
      (ins "::mlir::tk::Slicer &":$slicer,
           "::llvm::ArrayRef<::mlir::tk::TileRange>":$tile)>,
  ];
}

// A check is not a memory effect, so that an unused op can be deleted. Instead,
// an op that can fail is not speculatable.
class Tk_TensorOp<string mnemonic, list<Trait> traits = [],
                  Trait effects = NoMemoryEffect>
    : Tk_Op<mnemonic, traits # [
        effects,
        DeclareOpInterfaceMethods<Tk_TensorOpInterface>,
        DeclareOpInterfaceMethods<ConditionallySpeculatable>,
        DeclareOpInterfaceMethods<ReifyRankedShapedTypeOpInterface,
                                  ["reifyResultShapes"]>]> {
  let results = (outs AnyRankedTensor:$result);
  let hasVerifier = 1;
}

defvar Tk_DefaultOutOfBounds =
    DefaultValuedAttr<Tk_OutOfBoundsAttr, "::mlir::tk::OutOfBounds::Error">;

defvar Tk_DefaultZero = DefaultValuedAttr<SI64Attr, "0">;

#endif // TK_DIALECT_TK_IR_TENSOROPBASE_TD
