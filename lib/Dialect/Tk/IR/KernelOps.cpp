//===- KernelOps.cpp - The form that schedules start from -----------------===//

#include "ElementClasses.h"
#include "KernelBody.h"
#include "Visit.h"
#include "mlir/Dialect/Bufferization/IR/DstBufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Utils/StructuredOpsUtils.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::tk;

#include "tk/Dialect/Tk/IR/KernelOpInterface.cpp.inc"

static int64_t getRank(Value value) {
  auto type = dyn_cast<ShapedType>(value.getType());
  return type && type.hasRank() ? type.getRank() : 0;
}

//===----------------------------------------------------------------------===//
// Verification
//===----------------------------------------------------------------------===//

SmallVector<BodyRole> tk::detail::getDenseRoles(OperandRange inits) {
  int64_t rank = inits.empty() ? 0 : getRank(inits.front());
  return {{rank}, {rank, BodyRole::Writer}};
}

/// Checks what `KernelBody` and the roles rely on.
static LogicalResult verifyLayout(KernelOpInterface op) {
  size_t numInputs = 0;
  for (Attribute maps : op.getMaps()) {
    auto list = dyn_cast<ArrayAttr>(maps);
    if (!list || !llvm::all_of(list, llvm::IsaPred<AffineMapAttr>))
      return op.emitOpError("expected lists of maps");
    numInputs += list.size();
  }
  if (numInputs != op.getInputsMutable().size())
    return op.emitOpError("expected one map for each input");
  for (Region &body : op.getBodies())
    if (body.front().empty() || !isa<KernelYieldOp>(body.front().back()))
      return op.emitOpError("expected each body to end in tk.kernel.yield");
  size_t numBodies = op.getBodyRoles().size();
  if (op.getBodies().size() != numBodies || op.getMaps().size() != numBodies)
    return op.emitOpError() << "expected " << numBodies << " bodies";
  return success();
}

static LogicalResult verifyBody(KernelBody body) {
  BodyRole role = body.getRole();
  bool isWriter = role.kind == BodyRole::Writer;
  auto emitError = [&] {
    return body.getOp().emitOpError()
           << (isWriter ? "writer" : "reader") << ": expected ";
  };
  size_t numArguments = body.getBlock().getNumArguments();
  size_t numInputs = body.getValues().size();
  if (isWriter ? numArguments <= numInputs : numArguments != numInputs)
    return emitError() << "one map and one block argument for each input";
  for (auto [number, input] : llvm::enumerate(body.getInputs())) {
    auto [value, map] = input;
    if (map.getNumDims() != role.rank ||
        map.getNumResults() != getRank(value) ||
        !llvm::all_of(map.getResults(),
                      llvm::IsaPred<AffineDimExpr, AffineConstantExpr>))
      return emitError() << "a map that picks " << getRank(value) << " of "
                         << role.rank << " dimensions, but got "
                         << AffineMapAttr::get(map);
    if (Type type = body.getArgument(number).getType();
        type != getElementTypeOrSelf(value))
      return emitError() << "an argument of type "
                         << getElementTypeOrSelf(value) << ", but got " << type;
  }
  uint64_t numDims = role.rank + role.hasSegment;
  for (KernelIndexOp index : body.getBlock().getOps<KernelIndexOp>())
    if (index.getDim() >= numDims)
      return emitError() << "a dimension below " << numDims << ", but got "
                         << index.getDim();
  if (role.kind == BodyRole::Indices &&
      !llvm::all_of(body.getYielded().getTypes(), isIndex))
    return emitError() << "i32, i64 or index indices";
  return success();
}

LogicalResult tk::detail::verifyKernelOp(Operation *operation) {
  auto op = cast<KernelOpInterface>(operation);
  if (failed(verifyLayout(op)))
    return failure();
  SmallVector<Type> stored;
  for (KernelBody body : KernelBody::getAll(op)) {
    if (failed(verifyBody(body)))
      return failure();
    if (body.getRole().kind != BodyRole::Writer)
      continue;
    ValueRange taken = body.getGiven(), written = body.getYielded();
    ValueRange read = KernelBody(op, body.getNumber() - 1).getYielded();
    // A stage may multiply two.
    if (isa<SegmentsKernelOp>(op) && read.size() == 2 &&
        read[0].getType() == read[1].getType())
      read = read.take_front();
    if (read.getTypes() != taken.getTypes())
      return op.emitOpError(
          "expected the writer to take what the reader yields");
    if (op.readsInit() && !llvm::equal(written, taken))
      return op.emitOpError("expected the writer to yield its argument");
    if (body.getRole().isStored)
      llvm::append_range(stored, written.getTypes());
  }
  if (!llvm::equal(stored, op.getDpsInitsMutable().getAsOperandRange(),
                   [](Type element, Value init) {
                     return element == getElementTypeOrSelf(init);
                   }))
    return op.emitOpError("expected the writer to yield the result's elements");
  return success();
}

//===----------------------------------------------------------------------===//
// Lookups
//===----------------------------------------------------------------------===//

LogicalResult KernelLookupOp::verify() {
  int64_t rank = getRank(getTable());
  if (static_cast<int64_t>(getIndices().size()) != rank ||
      llvm::any_of(getChosen(),
                   [&](int64_t dim) { return dim < 0 || dim >= rank; }))
    return emitOpError() << "expected an index for each of " << rank
                         << " dimensions, and to choose among those";
  return success();
}

void KernelLookupOp::getEffects(
    SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  if (isa<MemRefType>(getTable().getType()))
    effects.emplace_back(MemoryEffects::Read::get(), &getTableMutable());
}

//===----------------------------------------------------------------------===//
// Bufferization
//===----------------------------------------------------------------------===//

namespace {

/// No input may share memory with the destination, which is what bufferization
/// assumes of an op that does not claim elementwise access.
template <typename Op>
struct KernelBufferization
    : bufferization::DstBufferizableOpInterfaceExternalModel<
          KernelBufferization<Op>, Op> {
  bool bufferizesToMemoryRead(Operation *op, OpOperand &operand,
                              const bufferization::AnalysisState &) const {
    return !cast<Op>(op).isDpsInit(&operand) || cast<Op>(op).readsInit();
  }

  LogicalResult bufferize(Operation *op, RewriterBase &rewriter,
                          const bufferization::BufferizationOptions &options,
                          bufferization::BufferizationState &state) const {
    SmallVector<Value> operands;
    for (Value operand : op->getOperands()) {
      FailureOr<Value> buffer =
          isa<TensorType>(operand.getType())
              ? bufferization::getBuffer(rewriter, operand, options, state)
              : operand;
      if (failed(buffer))
        return failure();
      operands.push_back(*buffer);
    }
    Op kernel = clone(rewriter, cast<Op>(op), TypeRange(), operands);
    bufferization::replaceOpWithBufferizedValues(
        rewriter, op, kernel.getDpsInitsMutable().getAsOperandRange());
    return success();
  }
};

struct LookupBufferization
    : bufferization::BufferizableOpInterface::ExternalModel<LookupBufferization,
                                                            KernelLookupOp> {
  bool bufferizesToMemoryRead(Operation *, OpOperand &,
                              const bufferization::AnalysisState &) const {
    return true;
  }
  bool bufferizesToMemoryWrite(Operation *, OpOperand &,
                               const bufferization::AnalysisState &) const {
    return false;
  }
  bufferization::AliasingValueList
  getAliasingValues(Operation *, OpOperand &,
                    const bufferization::AnalysisState &) const {
    return {};
  }

  LogicalResult bufferize(Operation *op, RewriterBase &rewriter,
                          const bufferization::BufferizationOptions &options,
                          bufferization::BufferizationState &state) const {
    OpOperand &table = cast<KernelLookupOp>(op).getTableMutable();
    FailureOr<Value> buffer =
        bufferization::getBuffer(rewriter, table.get(), options, state);
    if (failed(buffer))
      return failure();
    rewriter.modifyOpInPlace(op, [&] { table.set(*buffer); });
    return success();
  }
};

} // namespace

void TkDialect::attachBufferization() {
  KernelLookupOp::attachInterface<LookupBufferization>(*getContext());
  forEachOpClass<KernelOpInterface>([&](auto null) {
    using Op = decltype(null);
    Op::template attachInterface<KernelBufferization<Op>>(*getContext());
  });
}
