//===- StablehloToTk.cpp - From StableHLO to tk's ops ---------------------===//

#include "Analysis/Order.h"
#include "Conversion/ImportSupport/Elements.h"
#include "Import.h"
#include "Scalars.h"
#include "Tensors.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Shape/IR/Shape.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/TypeUtilities.h"
#include "tk/Dialect/Tk/IR/TkDialect.h"
#include "llvm/ADT/StringSwitch.h"

namespace mlir::tk {
#define GEN_PASS_DEF_CONVERTSTABLEHLOTOTKPASS
#include "tk/Conversion/StablehloToTk/Passes.h.inc"
} // namespace mlir::tk

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::hlo;

using Converter = void (*)(Import &);

/// The legaliser adds booleans modulo 2, and leaves it undefined what integer a
/// float out of range becomes.
static void correctElementwise(Import &op) {
  bool adds = getMnemonic(op.get()) == "add";
  if (!op.expectTensors(adds ? 2 : 1, 1))
    return;
  Emitter &e = op.e;
  Val first = op.getOperand(0);
  Type from = elementTypeOf(first), to = op.getResultType().getElementType();
  if (!adds && isa<FloatType, ComplexType>(from) && to.isInteger())
    return op.replace(convertElements(first, to));
  if (!adds || !from.isSignlessInteger(1))
    return;
  Val second = op.getOperand(1);
  op.expect(elementTypeOf(second) == from, "needs operands of one type");
  if (op.expectShape(second, e.shapeOf(first), "an operand"))
    op.replace(generate(e, e.shapeOf(first), from, {walk(first), walk(second)},
                        [](const Vals &elements) -> Vals {
                          return {compute("add", elements)};
                        }));
}

/// The legaliser takes a start of 2^63 or more for a negative one.
static void correctStarts(Import &op) {
  Emitter &e = op.e;
  Type unsignedStart =
      RankedTensorType::get({}, e.getIntegerType(64, /*isSigned=*/false));
  size_t numArrays = getMnemonic(op.get()) == "dynamic_slice" ? 1 : 2;
  if (op->getNumOperands() <= numArrays)
    return;
  for (OpOperand &start : op->getOpOperands().drop_front(numArrays))
    if (start.get().getType() == unsignedStart) {
      Val number = toSigned(readElement(e, start.get()), e.getI64Type());
      start.set(tensor::FromElementsOp::create(
          e, RankedTensorType::get({}, number.getType()), number.getValue()));
    }
}

static Converter findConverterForCall(Operation *op) {
  auto target =
      dyn_cast_if_present<StringAttr>(findAttribute(op, "call_target_name"));
  return llvm::StringSwitch<Converter>(target ? target.getValue() : "")
      .Case("ApproxTopK", convertApproximateTopK)
      .Case("Sharding", convertIdentity)
      .Cases({"check.eq", "check.expect_almost_eq", "check.expect_close",
              "check.expect_eq"},
             convertExpectation)
      .Case("cpu_csr_sparse_dense_ffi", convertCsrProduct)
      .Case("mhlo.topk", convertTopK)
      .Case("shape_assertion", convertShapeAssertion)
      .Case("stablehlo.dynamic_reduce_window", convertDynamicReduceWindow)
      .Case("stablehlo.dynamic_top_k", convertTopK)
      .Default(nullptr);
}

static Converter findConverter(Operation *op) {
  if (getMnemonic(op) == "custom_call")
    return findConverterForCall(op);
  return llvm::StringSwitch<Converter>(op->getName().getStringRef())
      .Case("chlo.top_k", convertTopK)
      .Case("sdy.mesh", convertIdentity)
      .Case("sdy.sharding_constraint", convertIdentity)
      .Case("stablehlo.add", correctElementwise)
      .Case("stablehlo.batch_norm_grad", convertBatchNormGrad)
      .Case("stablehlo.batch_norm_inference", convertBatchNormInference)
      .Case("stablehlo.batch_norm_training", convertBatchNormTraining)
      .Case("stablehlo.case", convertBranch)
      .Case("stablehlo.cholesky", convertCholesky)
      .Case("stablehlo.concatenate", convertConcatenate)
      .Case("stablehlo.convert", correctElementwise)
      .Case("stablehlo.convolution", convertConvolution)
      .Case("stablehlo.dot_general", convertDot)
      .Case("stablehlo.dynamic_broadcast_in_dim", convertDynamicBroadcast)
      .Case("stablehlo.dynamic_gather", convertDynamicGather)
      .Case("stablehlo.dynamic_iota", convertDynamicIota)
      .Case("stablehlo.dynamic_pad", convertDynamicPad)
      .Case("stablehlo.dynamic_reshape", convertDynamicReshape)
      .Case("stablehlo.dynamic_slice", correctStarts)
      .Case("stablehlo.dynamic_update_slice", correctStarts)
      .Case("stablehlo.fft", convertFft)
      .Case("stablehlo.gather", convertGather)
      .Case("stablehlo.get_dimension_size", convertDimensionSize)
      .Case("stablehlo.get_tuple_element", convertTupleElement)
      .Case("stablehlo.if", convertBranch)
      .Case("stablehlo.optimization_barrier", convertIdentity)
      .Case("stablehlo.pad", convertPad)
      .Case("stablehlo.real_dynamic_slice", convertRealDynamicSlice)
      .Case("stablehlo.reduce", convertReduce)
      .Case("stablehlo.reduce_window", convertReduceWindow)
      .Case("stablehlo.scatter", convertScatter)
      .Case("stablehlo.select_and_scatter", convertSelectAndScatter)
      .Case("stablehlo.slice", convertSlice)
      .Case("stablehlo.sort", convertSort)
      .Case("stablehlo.triangular_solve", convertTriangularSolve)
      .Case("stablehlo.while", convertWhile)
      .Default(nullptr);
}

/// The legaliser computes on signless tensors, and casts at the borders.
static void replaceSignCast(UnrealizedConversionCastOp op) {
  auto holdsIntegers = [](TypeRange types) {
    return types.size() == 1 && isPlainTensor(types[0]) &&
           getElementTypeOrSelf(types[0]).isInteger() &&
           !getElementTypeOrSelf(types[0]).isSignedInteger();
  };
  if (holdsIntegers(op->getOperandTypes()) &&
      holdsIntegers(op->getResultTypes()) &&
      tensor::BitcastOp::areCastCompatible(op->getOperandTypes(),
                                           op->getResultTypes()))
    IRRewriter(op).replaceOpWithNewOp<tensor::BitcastOp>(op, op.getType(0),
                                                         op.getOperand(0));
}

/// The legaliser reads a size from a whole `shape.shape_of`, which later passes
/// would take for a use of the elements.
static void replaceShapeRead(tensor::ExtractOp extract) {
  Operation *shape = extract.getTensor().getDefiningOp();
  if (!isa_and_present<shape::ShapeOfOp>(shape) ||
      !isa<RankedTensorType>(shape->getOperand(0).getType()))
    return;
  IRRewriter(extract).replaceOpWithNewOp<tensor::DimOp>(
      extract, shape->getOperand(0), extract.getIndices().front());
  if (shape->use_empty())
    shape->erase();
}

/// JAX writes the one attribute if it has chosen a result for the buffer, and
/// the other if not.
static void markDonated(func::FuncOp function) {
  for (unsigned i : llvm::seq(function.getNumArguments()))
    if (function.isPublic() &&
        isa<RankedTensorType>(function.getArgumentTypes()[i]) &&
        (function.getArgAttr(i, "tf.aliasing_output") ||
         parseInteger(function.getArgAttr(i, "jax.buffer_donor")) == 1))
      function.setArgAttr(i, TkDialect::kDonatedAttrName,
                          UnitAttr::get(function.getContext()));
}

/// Unregistered ops have unknown effects. These are the ones that converters
/// look through.
static bool isDead(Operation *op) {
  return isOpTriviallyDead(op) ||
         (op->use_empty() &&
          llvm::is_contained({"add", "broadcast_in_dim", "compare", "constant",
                              "convert", "iota", "multiply", "reshape",
                              "select", "subtract", "tuple"},
                             getMnemonic(op)));
}

namespace {
/// The ops to convert. A region is copied with the functions that it calls, so
/// inner ops and callees come first.
struct Worklist {
  explicit Worklist(ModuleOp program) : symbols(program) {
    for (Operation &op : program.getOps())
      add(&op);
  }

  SmallVector<std::pair<Operation *, Converter>> ops;

private:
  /// Adds the ops of a function, or of another op of the module, once.
  void add(Operation *root) {
    if (!root || !added.insert(root).second)
      return;
    root->walk([&](Operation *op) {
      for (StringRef name : {"callee", "called_computations"})
        if (Attribute callees = findAttribute(op, name))
          callees.walk([&](SymbolRefAttr callee) {
            add(symbols.lookup(callee.getRootReference()));
          });
      if (Converter converter = findConverter(op))
        ops.emplace_back(op, converter);
    });
  }

  SymbolTable symbols;
  DenseSet<Operation *> added;
};

struct ConvertStablehloToTkPass
    : tk::impl::ConvertStablehloToTkPassBase<ConvertStablehloToTkPass> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp program = getOperation();
    program.walk(markDonated);
    program.walk(replaceSignCast);
    if (isInOrder(program))
      program.walk(replaceShapeRead);

    WalkResult verified = program.walk([](Operation *op) -> WalkResult {
      return getMnemonic(op).empty() ? success() : verifyElementTypes(op);
    });
    if (verified.wasInterrupted())
      return signalPassFailure();
    Worklist work(program);
    if (work.ops.empty())
      return;
    // The verifier lets the regions of an unregistered op be graphs.
    if (!isInOrder(program)) {
      program.emitError("a value is used before it is defined");
      return signalPassFailure();
    }

    DenseSet<Operation *> deadBefore;
    program.walk([&](Operation *op) {
      if (op != program && isDead(op))
        deadBefore.insert(op);
    });
    ConvertStablehloToTkPassOptions options{clipWindows};
    for (auto [op, converter] : work.ops) {
      Import import(op, options);
      converter(import);
      if (import.isRefused()) {
        signalPassFailure();
      } else if (import.isReplaced()) {
        // A new op may get the address of an erased one.
        op->walk([&](Operation *erased) { deadBefore.erase(erased); });
        op->erase();
      }
    }
    program.walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
      if (op != program && !deadBefore.contains(op) && isDead(op))
        op->erase();
    });
  }
};
} // namespace
