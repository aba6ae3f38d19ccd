//===- Entries.cpp - The functions that the runtime calls -----------------===//

#include "Dialect/Tk/IR/Markers.h"
#include "Emit/Emitter.h"
#include "Signature.h"
#include "Transforms/Donation/Donors.h"
#include "Transforms/Utils/ResolveSizes.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/AttrTypeSubElements.h"
#include "tk/Dialect/Tk/IR/SupportOps.h"
#include "tk/Transforms/Passes.h"

namespace mlir::tk {
#define GEN_PASS_DEF_CREATEENTRIESPASS
#define GEN_PASS_DEF_CREATESHAPEFUNCTIONSPASS
#include "tk/Transforms/Passes.h.inc"
} // namespace mlir::tk

using namespace mlir;
using namespace mlir::tk;

static constexpr StringLiteral kWritableAttrName =
    bufferization::BufferizationDialect::kWritableAttrName;

static std::string getUserSymbol(StringRef name) {
  return ("tk.user." + name).str();
}

static void hideSymbols(ModuleOp program) {
  MLIRContext *context = program.getContext();
  for (auto symbol : program.getOps<SymbolOpInterface>()) {
    symbol.setName(StringAttr::get(context, getUserSymbol(symbol.getName())));
    symbol.setPrivate();
  }
  AttrTypeReplacer replacer;
  replacer.addReplacement([&](FlatSymbolRefAttr reference) {
    return std::pair<Attribute, WalkResult>(
        FlatSymbolRefAttr::get(context, getUserSymbol(reference.getValue())),
        WalkResult::skip());
  });
  replacer.recursivelyReplaceElementsIn(program);
}

static void createEntry(func::FuncOp callee, const Signature &signature) {
  auto toBoundary = [](TypeRange types) {
    return llvm::map_to_vector(
        types, [](Type type) -> Type { return getBoundaryType(type); });
  };
  ImplicitLocOpBuilder b(callee.getLoc(), callee);
  auto entry = func::FuncOp::create(
      b, getEntrySymbol(signature.name),
      b.getFunctionType(toBoundary(signature.type.getInputs()),
                        toBoundary(signature.type.getResults())));
  entry->setAttr(kEntryAttrName, b.getUnitAttr());
  b.setInsertionPointToStart(entry.addEntryBlock());

  SmallVector<Value> operands(entry.getArguments());
  for (auto [i, operand] : llvm::enumerate(operands)) {
    entry.setArgAttr(i, kWritableAttrName, b.getBoolAttr(signature.donated[i]));
    if (!isa<TensorType>(signature.type.getInput(i)))
      operand = tensor::ExtractOp::create(b, operand, ValueRange());
  }
  // Without a location, the call stays out of diagnostics once it is inlined.
  SmallVector<Value> results(
      func::CallOp::create(b, b.getUnknownLoc(), callee, operands)
          .getResults());
  for (Value &result : results)
    if (!isa<TensorType>(result.getType()))
      result = tensor::FromElementsOp::create(
          b, getBoundaryType(result.getType()), result);
  func::ReturnOp::create(b, results);
}

/// The types of the results that the caller gets.
static ArrayRef<Type> getOwnResults(func::FuncOp entry) {
  return entry.getResultTypes().drop_back(getTrackedDonors(entry).size());
}

static void createShapeFunction(func::FuncOp entry) {
  OpBuilder builder(entry);
  auto function = cast<func::FuncOp>(builder.clone(*entry));
  function.setName(getShapeSymbol(entry.getName()));
  if (auto aliases = entry->getAttrOfType<ArrayAttr>(kAliasesAttrName)) {
    SmallVector<Attribute> names;
    for (StringRef alias : aliases.getAsValueRange<StringAttr>())
      names.push_back(builder.getStringAttr(getShapeSymbol(alias)));
    function->setAttr(kAliasesAttrName, builder.getArrayAttr(names));
  }
  function->removeAttr(kDonorsAttrName);
  for (unsigned i = 0; i < function.getNumArguments(); ++i)
    function.setArgAttr(i, kWritableAttrName, builder.getBoolAttr(false));

  function.walk([&](Operation *op) {
    // An assertion would keep the computation that it is about alive.
    if (isa<cf::AssertOp, CheckOp>(op))
      return op->erase();
    // A global changes once for each call.
    if (auto store = dyn_cast<bufferization::MaterializeInDestinationOp>(op);
        store && store.getDest().getDefiningOp<memref::GetGlobalOp>())
      return op->erase();
    if (!isa<func::ReturnOp>(op))
      return;
    op->setOperands(llvm::to_vector(
        op->getOperands().take_front(getOwnResults(entry).size())));
    Emitter e(op);
    for (OpOperand &result : op->getOpOperands()) {
      SmallVector<Value> sizes = toValues(e.shapeOf(result.get()));
      auto type = RankedTensorType::get(sizes.size(), e.getIndexType());
      result.set(tensor::FromElementsOp::create(e, type, sizes));
    }
    function.setType(
        e.getFunctionType(function.getArgumentTypes(), op->getOperandTypes()));
  });
  resolveSizes(function);
}

namespace {
struct CreateEntriesPass : tk::impl::CreateEntriesPassBase<CreateEntriesPass> {
  void runOnOperation() override {
    ModuleOp program = getOperation();
    FailureOr<SmallVector<Signature>> signatures = getSignatures(program);
    if (failed(signatures))
      return signalPassFailure();
    hideSymbols(program);
    SymbolTable symbols(program);
    for (const Signature &signature : *signatures)
      createEntry(symbols.lookup<func::FuncOp>(getUserSymbol(signature.name)),
                  signature);
  }
};

struct CreateShapeFunctionsPass
    : tk::impl::CreateShapeFunctionsPassBase<CreateShapeFunctionsPass> {
  void runOnOperation() override {
    auto isDynamic = [](Type type) {
      return !cast<ShapedType>(type).hasStaticShape();
    };
    for (func::FuncOp function : getOperation().getOps<func::FuncOp>())
      if (function->hasAttr(kEntryAttrName) &&
          llvm::all_of(function.getResultTypes(),
                       llvm::IsaPred<RankedTensorType>) &&
          llvm::any_of(getOwnResults(function), isDynamic))
        createShapeFunction(function);
  }
};
} // namespace
