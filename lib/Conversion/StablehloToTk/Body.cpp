//===- Body.cpp - A region as a function of scalars -----------------------===//

#include "Body.h"

#include "Accumulator.h"
#include "Conversion/ImportSupport/Elements.h"
#include "Scalars.h"
#include "Tensors.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::hlo;

/// Deeper calls stay calls, so that recursion ends.
static constexpr unsigned kMaxCallDepth = 4;

static bool isScalarTensor(Type type) {
  return isPlainTensor(type) && cast<RankedTensorType>(type).getRank() == 0;
}

static bool areScalarTensors(TypeRange types) {
  return llvm::all_of(types, isScalarTensor);
}

static SmallVector<Type> getElementTypes(TypeRange types) {
  return llvm::map_to_vector(
      types, [](Type type) { return getElementTypeOrSelf(type); });
}

//===----------------------------------------------------------------------===//
// Reading
//===----------------------------------------------------------------------===//

static bool isFunctionOfScalars(Region &region) {
  if (!region.hasOneBlock() || region.front().empty())
    return false;
  Operation &last = region.front().back();
  return (getMnemonic(&last) == "return" || isa<func::ReturnOp>(last)) &&
         areScalarTensors(region.getArgumentTypes()) &&
         areScalarTensors(last.getOperandTypes());
}

static bool expectFunctionOfScalars(Import &op, Region &region) {
  return op.expect(isFunctionOfScalars(region),
                   "needs a region of one block that takes tensors of rank 0, "
                   "and ends in a stablehlo.return of such");
}

static bool expectSignature(Import &op, Block &block, TypeRange arguments,
                            TypeRange results) {
  auto actual = FunctionType::get(
      op->getContext(), getElementTypes(block.getArgumentTypes()),
      getElementTypes(block.back().getOperandTypes()));
  auto expected = FunctionType::get(op->getContext(), arguments, results);
  return op.expect(
      actual == expected,
      llvm::formatv("has a region on elements {0}, but expected {1}", actual,
                    expected));
}

Body::Body(Block &block)
    : block(&block), types(getElementTypes(block.back().getOperandTypes())) {}

std::optional<Body> Body::readCombiner(Import &op, Region &region,
                                       size_t count) {
  if (!expectFunctionOfScalars(op, region))
    return std::nullopt;
  Body body(region.front());
  SmallVector<Type> arguments = body.types;
  arguments.append(body.types);
  if (!op.expect(
          body.types.size() == count,
          llvm::formatv("has a region with {0} results, but expected {1}",
                        body.types.size(), count)) ||
      !expectSignature(op, region.front(), arguments, body.types))
    return std::nullopt;
  return body;
}

std::optional<Body> Body::readComparator(Import &op, Region &region,
                                         TypeRange types) {
  SmallVector<Type> arguments;
  for (Type type : types)
    arguments.append(2, type);
  if (!expectFunctionOfScalars(op, region) ||
      !expectSignature(op, region.front(), arguments, op.e.getI1Type()))
    return std::nullopt;
  return Body(region.front());
}

Region *hlo::claimCalledRegion(Import &op) {
  auto names = dyn_cast_if_present<ArrayAttr>(
      findAttribute(op.get(), "called_computations"));
  func::FuncOp callee;
  if (names && names.size() == 1 && isa<SymbolRefAttr>(names[0]))
    callee = SymbolTable::lookupNearestSymbolFrom<func::FuncOp>(
        op.get(), cast<SymbolRefAttr>(names[0]));
  if (!op.expect(callee != nullptr,
                 "needs one function in 'called_computations'"))
    return nullptr;
  // JAX leaves it public, which would make it an entry of the program, and may
  // end it as a region.
  callee.setPrivate();
  for (Block &block : callee)
    if (Operation *last = &block.back(); getMnemonic(last) == "return")
      IRRewriter(last).replaceOpWithNewOp<func::ReturnOp>(last,
                                                          last->getOperands());
  return &callee.getBody();
}

//===----------------------------------------------------------------------===//
// Building
//===----------------------------------------------------------------------===//

namespace {
/// Copies a block. The copy of a tensor of rank 0 is a scalar where it can be.
class Scalarizer {
public:
  Scalarizer(Emitter &e, unsigned depth) : e(e), depth(depth) {}
  Vals run(Block &block, ArrayRef<Val> arguments);

private:
  Val getScalar(Value tensor);
  Vals getScalars(ValueRange tensors);
  /// Nothing if there is no rule for `op`.
  std::optional<Vals> copyOnScalars(Operation &op);
  Vals copyLinalgBody(linalg::LinalgOp op);
  void copyAsItIs(Operation &op);

  Emitter &e;
  unsigned depth;
  DenseMap<Value, Val> scalars;
  IRMapping copies;
};
} // namespace

Val Scalarizer::getScalar(Value tensor) {
  Val &scalar = scalars[tensor];
  if (scalar.isNull())
    scalar = readElement(e, copies.lookupOrDefault(tensor));
  return scalar;
}

Vals Scalarizer::getScalars(ValueRange tensors) {
  return llvm::map_to_vector<4>(
      tensors, [&](Value tensor) { return getScalar(tensor); });
}

Vals Scalarizer::copyLinalgBody(linalg::LinalgOp op) {
  for (OpOperand *operand : op.getOpOperandsMatchingBBargs())
    if (op.payloadUsesValueFromOperand(operand))
      copies.map(op.getMatchingBlockArgument(operand),
                 getScalar(operand->get()).getValue());
  for (Operation &inner : op.getBlock()->without_terminator())
    copyAsItIs(inner);
  return llvm::map_to_vector<4>(
      op.getBlock()->back().getOperands(),
      [&](Value yielded) { return e.wrap(copies.lookupOrDefault(yielded)); });
}

std::optional<Vals> Scalarizer::copyOnScalars(Operation &op) {
  if (!areScalarTensors(op.getResultTypes()))
    return std::nullopt;
  if (isa<tensor::FromElementsOp>(op))
    return Vals{e.wrap(copies.lookupOrDefault(op.getOperand(0)))};
  if (!areScalarTensors(op.getOperandTypes()))
    return std::nullopt;
  if (auto linalg = dyn_cast<linalg::LinalgOp>(op))
    return copyLinalgBody(linalg);
  if (auto call = dyn_cast<func::CallOp>(op); call && depth < kMaxCallDepth)
    if (auto callee = dyn_cast_if_present<func::FuncOp>(call.resolveCallable());
        callee && isFunctionOfScalars(callee.getBody()))
      return Scalarizer(e, depth + 1)
          .run(callee.front(), getScalars(op.getOperands()));
  if (op.getNumResults() != 1)
    return std::nullopt;
  if (findConstant(op.getResult(0)))
    return Vals{readElement(e, op.getResult(0))};
  if (isa<tensor::BitcastOp>(op) &&
      elementTypeOf(op.getOperand(0)).isInteger() &&
      elementTypeOf(op.getResult(0)).isInteger())
    return Vals{
        castSign(getScalar(op.getOperand(0)), elementTypeOf(op.getResult(0)))};
  Val result = computeElement(&op, getScalars(op.getOperands()));
  return result.isNull() ? std::nullopt : std::optional(Vals{result});
}

void Scalarizer::copyAsItIs(Operation &op) {
  if (auto extract = dyn_cast<tensor::ExtractOp>(op);
      extract && isScalarTensor(extract.getTensor().getType()))
    return copies.map(extract.getResult(),
                      getScalar(extract.getTensor()).getValue());
  SetVector<Value> inputs(op.operand_begin(), op.operand_end());
  getUsedValuesDefinedAbove(op.getRegions(), inputs);
  for (Value input : inputs)
    if (scalars.contains(input) && !copies.contains(input))
      copies.map(input, tensor::FromElementsOp::create(
                            e, input.getType(), scalars[input].getValue()));
  e.clone(op, copies);
}

Vals Scalarizer::run(Block &block, ArrayRef<Val> arguments) {
  for (auto [argument, value] :
       llvm::zip_equal(block.getArguments(), arguments))
    scalars[argument] = value;
  for (Operation &op :
       llvm::make_range(block.begin(), std::prev(block.end()))) {
    if (std::optional<Vals> results = copyOnScalars(op))
      for (auto [result, value] : llvm::zip_equal(op.getResults(), *results))
        scalars[result] = value;
    else
      copyAsItIs(op);
  }
  Vals results = getScalars(block.back().getOperands());
  // Only the linalg ops wanted these.
  for (auto empty : block.getOps<tensor::EmptyOp>())
    if (Value copy = copies.lookup(empty.getResult()); copy.use_empty())
      copy.getDefiningOp()->erase();
  return results;
}

Vals Body::build(Emitter &e, ArrayRef<Val> arguments) const {
  return Scalarizer(e, /*depth=*/0).run(*block, arguments);
}

//===----------------------------------------------------------------------===//
// Kinds
//===----------------------------------------------------------------------===//

static Value skipSignCasts(Value value) {
  while (auto cast = value.getDefiningOp<UnrealizedConversionCastOp>()) {
    if (cast->getNumOperands() != 1)
      break;
    value = cast->getOperand(0);
  }
  return value;
}

/// As `jnp.logaddexp` spells it.
static bool isLogAddExp(Value result, Value a, Value b) {
  using matchers::m_Val;
  auto difference = m_Op<arith::SubFOp>(m_Val(a), m_Val(b));
  auto correction = m_Op<math::Log1pOp>(
      m_Op<math::ExpOp>(m_Op<arith::NegFOp>(m_Op<math::AbsFOp>(difference))));
  auto formula = m_Op<arith::SelectOp>(
      m_Op<arith::CmpFOp>(difference, difference),
      m_Op<arith::AddFOp>(m_Val(a), m_Val(b)),
      m_Op<arith::AddFOp>(m_Op<arith::MaximumFOp>(m_Val(a), m_Val(b)),
                          correction));
  return matchPattern(result, formula) &&
         result.getDefiningOp()
                 ->getOperand(0)
                 .getDefiningOp<arith::CmpFOp>()
                 .getPredicate() == arith::CmpFPredicate::UNE;
}

static std::optional<CombinerKind> findKindOf(Value result, Value earlier,
                                              Value later) {
  Type type = result.getType();
  result = skipSignCasts(result);
  if (result == later)
    return CombinerKind::Assign;
  if (isLogAddExp(result, earlier, later))
    return CombinerKind::LogAddExp;
  Operation *op = result.getDefiningOp();
  if (!op || op->getNumOperands() != 2)
    return std::nullopt;
  Value lhs = skipSignCasts(op->getOperand(0));
  Value rhs = skipSignCasts(op->getOperand(1));
  bool isInOrder = lhs == earlier && rhs == later;
  if (!isInOrder && (lhs != later || rhs != earlier))
    return std::nullopt;

  std::optional<CombinerKind> kind = findCombinerKind(op, type);
  return kind == CombinerKind::Sub && !isInOrder ? std::nullopt : kind;
}

std::optional<CombinerKind> Body::findKind(size_t number) const {
  Location loc = block->back().getLoc();
  Block scratch;
  Emitter e(loc, OpBuilder(loc.getContext()));
  e.setInsertionPointToEnd(&scratch);
  for (Type type : getElementTypes(block->getArgumentTypes()))
    scratch.addArgument(type, loc);
  return findKindOf(build(e, e.wrapAll(scratch.getArguments()))[number],
                    scratch.getArgument(number),
                    scratch.getArgument(types.size() + number));
}

bool Body::suitsLegaliser(Value input) const {
  std::optional<CombinerKind> kind = findKind();
  return kind && kind != CombinerKind::Sub &&
         block->getOperations().size() == 2 &&
         !getMnemonic(&block->front()).empty() &&
         types == SmallVector{elementTypeOf(input)} &&
         !Accumulator(*this).isWidened();
}

bool hlo::expectReductionOperands(Import &op, unsigned count) {
  for (unsigned i : llvm::seq(count)) {
    Val input = op.getOperand(i), init = op.getOperand(count + i);
    if (i > 0)
      op.expectShape(input, op.e.shapeOf(op.getOperand(0)), "an input");
    op.expectShape(init, {}, "an initial value");
    op.expect(elementTypeOf(init) == elementTypeOf(input),
              "needs initial values with the element types of its inputs");
  }
  return !op.isRefused();
}
