//===- Import.h - The conversion of one op ----------------------*- C++ -*-===//
//
// No verifier need have seen the op, so a converter trusts nothing that it has
// not checked. The first fault refuses the op. From then on the readers give
// empty values, and the converter returns at its next `isRefused`.
//
//===----------------------------------------------------------------------===//

#ifndef TK_LIB_CONVERSION_STABLEHLOTOTK_IMPORT_H
#define TK_LIB_CONVERSION_STABLEHLOTOTK_IMPORT_H

#include "Attributes.h"
#include "Emit/Emitter.h"
#include "tk/Conversion/StablehloToTk/Passes.h"

namespace mlir::tk::hlo {

class Import {
public:
  Import(Operation *op, const ConvertStablehloToTkPassOptions &options)
      : e(op), options(options), op(op) {}

  Operation *operator->() const { return op; }
  Operation *get() const { return op; }
  Val getOperand(unsigned number) { return e.wrap(op->getOperand(number)); }
  Vals getOperands(unsigned first, unsigned count) {
    return e.wrapAll(op->getOperands().slice(first, count));
  }
  RankedTensorType getResultType(unsigned number = 0) const {
    return cast<RankedTensorType>(op->getResult(number).getType());
  }

  /// Refuses the op unless `condition` holds. False if it is refused by now.
  bool expect(bool condition, const Twine &problem);
  /// The same if the condition is known, and otherwise a check at run time.
  /// Each `{}` stands for the next of `values`.
  bool expect(Val condition, const Twine &problem, ArrayRef<Val> values);
  /// That the op has so many of these, and that all are ranked tensors.
  bool expectTensors(size_t numOperands, size_t numResults,
                     size_t numRegions = 0);
  bool expectShape(Value tensor, ArrayRef<Val> shape, const Twine &what);
  /// That `dims` are distinct, and in [0, rank).
  bool expectDimensions(ArrayRef<int64_t> dims, int64_t rank,
                        const Twine &what);
  bool isRefused() const { return refused; }

  /// An attribute without a `fallback` is required.
  int64_t readInteger(StringRef name,
                      std::optional<int64_t> fallback = std::nullopt);
  Integers readIntegers(StringRef name,
                        std::optional<Integers> fallback = std::nullopt);
  std::string readKeyword(StringRef name);
  /// The fields of `#stablehlo.MNEMONIC<...>`, in the order of `names`. One
  /// that is left out is empty.
  SmallVector<Integers> readFields(StringRef name, StringRef mnemonic,
                                   ArrayRef<StringRef> names);
  /// `count` indices from an attribute, or from the elements of an operand.
  Vals readSizes(StringRef name, size_t count,
                 std::optional<int64_t> fallback = std::nullopt);
  Vals readSizes(Value tensor, size_t count, const Twine &what);

  /// Gives the op's users `values`, which must suit the results' types. The
  /// pass erases the op.
  void replace(ArrayRef<Val> values);
  bool isReplaced() const { return replaced; }

  Emitter e;
  const ConvertStablehloToTkPassOptions &options;

private:
  Operation *op;
  bool refused = false, replaced = false;
};

/// Each of these replaces the op, refuses it, or leaves it to the legaliser.
void convertApproximateTopK(Import &op);
void convertBatchNormGrad(Import &op);
void convertBatchNormInference(Import &op);
void convertBatchNormTraining(Import &op);
void convertBranch(Import &op);
void convertCholesky(Import &op);
void convertConcatenate(Import &op);
void convertConvolution(Import &op);
void convertCsrProduct(Import &op);
void convertDimensionSize(Import &op);
void convertDot(Import &op);
void convertDynamicBroadcast(Import &op);
void convertDynamicGather(Import &op);
void convertDynamicIota(Import &op);
void convertDynamicPad(Import &op);
void convertDynamicReduceWindow(Import &op);
void convertDynamicReshape(Import &op);
void convertExpectation(Import &op);
void convertFft(Import &op);
void convertGather(Import &op);
void convertIdentity(Import &op);
void convertPad(Import &op);
void convertRealDynamicSlice(Import &op);
void convertReduce(Import &op);
void convertReduceWindow(Import &op);
void convertScatter(Import &op);
void convertSelectAndScatter(Import &op);
void convertShapeAssertion(Import &op);
void convertSlice(Import &op);
void convertSort(Import &op);
void convertTopK(Import &op);
void convertTriangularSolve(Import &op);
void convertTupleElement(Import &op);
void convertWhile(Import &op);

} // namespace mlir::tk::hlo

#endif // TK_LIB_CONVERSION_STABLEHLOTOTK_IMPORT_H
