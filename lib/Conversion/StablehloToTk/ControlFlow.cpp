//===- ControlFlow.cpp - Loops, branches, and ops that only pass values on ===//

#include "Import.h"
#include "Tensors.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::hlo;

static bool agree(TypeRange a, TypeRange b) {
  return llvm::equal(a, b, [](Type from, Type to) {
    return from == to || tensor::CastOp::areCastCompatible(from, to);
  });
}

static bool expectRegion(Import &op, Region &region, TypeRange arguments,
                         TypeRange results) {
  if (!op.expect(region.hasOneBlock() && !region.front().empty() &&
                     getMnemonic(&region.front().back()) == "return",
                 "needs regions of one block that ends in stablehlo.return"))
    return false;
  FunctionType actual = op.e.getFunctionType(
      region.getArgumentTypes(), region.front().back().getOperandTypes());
  return op.expect(agree(actual.getInputs(), arguments) &&
                       agree(actual.getResults(), results),
                   llvm::formatv("has a region of type {0}, but expected {1}",
                                 actual,
                                 op.e.getFunctionType(arguments, results)));
}

/// Moves the ops of `region` to the insertion point, and gives what it returns.
static Vals inlineRegion(Emitter &e, Region &region, ArrayRef<Val> arguments,
                         TypeRange resultTypes) {
  Block &block = region.front();
  for (auto [argument, value] :
       llvm::zip_equal(block.getArguments(), arguments))
    argument.replaceAllUsesWith(castTensor(value, argument.getType()));
  e.getInsertionBlock()->getOperations().splice(
      e.getInsertionPoint(), block.getOperations(), block.begin(),
      std::prev(block.end()));
  Vals results;
  for (auto [value, type] :
       llvm::zip_equal(block.back().getOperands(), resultTypes))
    results.push_back(castTensor(e.wrap(value), type));
  return results;
}

void hlo::convertWhile(Import &op) {
  Emitter &e = op.e;
  TypeRange types = op->getOperandTypes();
  Type predicate = RankedTensorType::get({}, e.getI1Type());
  if (!op.expect(op->getNumRegions() == 2 && agree(types, op->getResultTypes()),
                 "needs two regions, and a result like each operand") ||
      !expectRegion(op, op->getRegion(0), types, predicate) ||
      !expectRegion(op, op->getRegion(1), types, types))
    return;
  op.replace(e.loopWhile(
      e.wrapAll(op->getOperands()),
      [&](const Vals &state) {
        return readElement(
            e, inlineRegion(e, op->getRegion(0), state, predicate)[0]);
      },
      [&](const Vals &state) {
        return inlineRegion(e, op->getRegion(1), state, types);
      }));
}

/// Runs the branch that `number` names, by bisection. The last takes every
/// number out of range.
static Vals chooseBranch(Import &op, Val number, size_t begin, size_t end) {
  if (end - begin == 1)
    return inlineRegion(op.e, op->getRegion(begin), {}, op->getResultTypes());
  size_t middle = (begin + end) / 2;
  return op.e.choose(
      unsignedLess(number, middle),
      [&] { return chooseBranch(op, number, begin, middle); },
      [&] { return chooseBranch(op, number, middle, end); });
}

void hlo::convertBranch(Import &op) {
  Emitter &e = op.e;
  bool isIf = getMnemonic(op.get()) == "if";
  Type selector =
      RankedTensorType::get({}, isIf ? e.getI1Type() : e.getI32Type());
  op.expect(llvm::equal(op->getOperandTypes(), ArrayRef(selector)),
            llvm::formatv("needs one operand, of type {0}", selector));
  op.expect(isIf ? op->getNumRegions() == 2 : op->getNumRegions() > 0,
            isIf ? "needs two branches" : "needs a branch");
  for (Region &region : op->getRegions())
    expectRegion(op, region, {}, op->getResultTypes());
  if (op.isRefused())
    return;
  Val number = readElement(e, op.getOperand(0));
  op.replace(chooseBranch(op, isIf ? (!number).to(e.getI32Type()) : number, 0,
                          op->getNumRegions()));
}

void hlo::convertIdentity(Import &op) {
  if (op.expect(op->getNumOperands() == op->getNumResults(),
                "needs a result for each operand"))
    op.replace(op.e.wrapAll(op->getOperands()));
}

void hlo::convertTupleElement(Import &op) {
  if (!op.expect(op->getNumOperands() == 1 && op->getNumResults() == 1,
                 "needs one operand and one result"))
    return;
  Operation *tuple = op->getOperand(0).getDefiningOp();
  int64_t index = op.readInteger("index");
  if (getMnemonic(tuple) == "tuple" &&
      op.expect(index >= 0 && index < tuple->getNumOperands(),
                "has an index outside its tuple"))
    op.replace(op.e.wrap(tuple->getOperand(index)));
}
