//===- VerifyProgram.cpp - What the pipelines refuse ----------------------===//
//
// Upstream's passes assume much that its verifiers do not demand. This refuses
// such programs while their ops are still the ones that the user wrote.
//
//===----------------------------------------------------------------------===//

#include "Signature.h"
#include "Types.h"
#include "mlir/Analysis/CallGraph.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "tk/Dialect/FrontEnds/StandIns.h"
#include "tk/Transforms/Passes.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::tk {
#define GEN_PASS_DEF_VERIFYPROGRAMPASS
#include "tk/Transforms/Passes.h.inc"
} // namespace mlir::tk

using namespace mlir;
using namespace mlir::tk;

static constexpr int64_t kMaxNesting = 64;
static constexpr int64_t kMaxInlinedOps = 1'000'000;

static LogicalResult verifyTypes(Operation *op) {
  SmallVector<Type> types(op->getOperandTypes());
  llvm::append_range(types, op->getResultTypes());
  for (Region &region : op->getRegions())
    for (Block &block : region)
      llvm::append_range(types, block.getArgumentTypes());
  if (auto function = dyn_cast<func::FuncOp>(op))
    llvm::append_range(types, function.getResultTypes());
  if (auto global = dyn_cast<memref::GlobalOp>(op))
    types.push_back(global.getType());
  for (Type type : types)
    if (std::string obstacle = findTypeObstacle(type); !obstacle.empty())
      return op->emitOpError() << "has type " << type << "; " << obstacle;
  return success();
}

/// Why `elements` cannot be stored in a library; empty if they can.
static StringRef findObstacle(Attribute elements) {
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(elements)) {
    AsmResourceBlob *blob = resource.getRawHandle().getBlob();
    if (!blob)
      return "its resource has no data";
    int64_t bytes =
        getDataType(resource.getElementType()).value_or(DLDataType{}).bits / 8;
    if (static_cast<int64_t>(blob->getData().size()) !=
        bytes * resource.getNumElements())
      return "its resource does not have the size of its type";
  }
  return isa<SparseElementsAttr, DenseStringElementsAttr>(elements)
             ? "write its elements as dense<...>"
             : "";
}

static bool hasMemorySpace(Operation *op) {
  if (auto alloc = dyn_cast<bufferization::AllocTensorOp>(op))
    return alloc.getMemorySpace().has_value();
  return llvm::any_of(op->getResultTypes(), [](Type type) {
    auto memref = dyn_cast<MemRefType>(type);
    return memref && memref.getMemorySpace();
  });
}

/// Why `op` is not supported, or what to do instead; empty if it is.
static StringRef findObstacle(Operation *op) {
  static constexpr StringLiteral kDialects[] = {
      "affine",  "arith",  "bufferization", "builtin", "cf",
      "complex", "func",   "gpu",           "index",   "linalg",
      "math",    "memref", "scf",           "tensor",  "tk",
      "ub",      "vector"};
  StringRef dialect = op->getName().getDialectNamespace();
  if (StringRef advice = getImportAdvice(dialect); !advice.empty())
    return advice;
  if (!llvm::is_contained(kDialects, dialect))
    return "no lowering covers its dialect";
  for (NamedAttribute attribute : op->getAttrs())
    if (StringRef obstacle = findObstacle(attribute.getValue());
        !obstacle.empty())
      return obstacle;
  if (hasMemorySpace(op) && !op->getParentOfType<gpu::LaunchOp>())
    return "only a GPU kernel has memory spaces";
  return llvm::TypeSwitch<Operation *, StringRef>(op)
      .Case<func::ConstantOp, func::CallIndirectOp>(
          [](auto) { return "call functions by name"; })
      .Case<gpu::BinaryOp, gpu::GPUModuleOp, gpu::LaunchFuncOp>(
          [](auto) { return "write a kernel as a gpu.launch"; })
      // It would call MLIR's runner library.
      .Case([](vector::PrintOp) { return "return the value"; })
      .Case([](vector::VectorScaleOp) { return "vectors have fixed lengths"; })
      .Case<bufferization::DeallocOp, bufferization::DeallocTensorOp,
            memref::AllocaScopeOp, memref::DeallocOp, memref::ReallocOp>(
          [](auto) { return "tk frees memory by itself"; })
      .Case<memref::AllocOp, memref::AllocaOp>([](auto op) {
        return op.getType().getLayout().isIdentity()
                   ? ""
                   : "allocate without a layout, and take a view";
      })
      .Case<arith::ScalingExtFOp, arith::ScalingTruncFOp,
            memref::GenericAtomicRMWOp>(
          [](auto) { return "no lowering covers it"; })
      .Default(StringRef());
}

namespace {
class Verifier {
public:
  explicit Verifier(ModuleOp program) : symbols(program) {}

  /// Verifies `op` and all within it, at the given depth of regions.
  LogicalResult verify(Operation *op, int64_t depth);
  /// Verifies that no function gets too long once its calls are inlined.
  LogicalResult verifyLengths(ModuleOp program);

private:
  SymbolTable symbols;
};
} // namespace

LogicalResult Verifier::verify(Operation *op, int64_t depth) {
  if (depth > kMaxNesting)
    return op->emitOpError() << "is nested too deeply; the limit is "
                             << kMaxNesting << " regions";
  if (isa<ModuleOp>(op))
    return op->emitError("expected functions, but found a nested module");
  if (auto call = dyn_cast<func::CallOp>(op);
      call && symbols.lookup<func::FuncOp>(call.getCallee()).isExternal())
    return op->emitError("function '") << call.getCallee() << "' has no body";
  if (StringRef obstacle = findObstacle(op); !obstacle.empty())
    return op->emitOpError("is not supported by tk; ") << obstacle;
  if (failed(verifyTypes(op)))
    return failure();
  for (Region &region : op->getRegions())
    for (Operation &nested : region.getOps())
      if (failed(verify(&nested, depth + 1)))
        return failure();
  return success();
}

LogicalResult Verifier::verifyLengths(ModuleOp program) {
  // Callees come first. A recursive call may find no count, and stays a call.
  DenseMap<Operation *, int64_t> counts;
  const CallGraph graph(program);
  for (auto group = llvm::scc_begin(&graph); !group.isAtEnd(); ++group)
    for (CallGraphNode *node : *group) {
      if (node->isExternal())
        continue;
      Operation *function = node->getCallableRegion()->getParentOp();
      int64_t count = 0;
      function->walk([&](Operation *op) {
        auto call = dyn_cast<func::CallOp>(op);
        count += call ? counts.lookup(symbols.lookup(call.getCallee())) : 1;
      });
      if (count > kMaxInlinedOps)
        return function->emitError()
               << "with its calls inlined, '"
               << SymbolTable::getSymbolName(function).strref()
               << "' is too long; the limit is " << kMaxInlinedOps << " ops";
      counts[function] = group.hasCycle() ? 1 : count;
    }
  return success();
}

namespace {
struct VerifyProgramPass : tk::impl::VerifyProgramPassBase<VerifyProgramPass> {
  void runOnOperation() override {
    ModuleOp program = getOperation();
    if (failed(getSignatures(program)))
      return signalPassFailure();
    Verifier verifier(program);
    for (Operation &op : program.getOps())
      if (failed(verifier.verify(&op, /*depth=*/0)))
        return signalPassFailure();
    if (failed(verifier.verifyLengths(program)))
      signalPassFailure();
  }
};
} // namespace
