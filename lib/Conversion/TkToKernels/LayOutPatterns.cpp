//===- LayOutPatterns.cpp - Sparse patterns, laid out for a processor -----===//

#include "Conversion/TkToLinalg/Definitions.h"
#include "Conversion/TkToLinalg/LayoutMaker.h"
#include "Emit/Buffer.h"
#include "Target/Diagnose.h"
#include "Target/Tuning.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "tk/Conversion/TkToKernels/Passes.h"

namespace mlir::tk {
#define GEN_PASS_DEF_LAYOUTPATTERNSPASS
#include "tk/Conversion/TkToKernels/Passes.h.inc"
} // namespace mlir::tk

using namespace mlir;
using namespace mlir::tk;

namespace {
/// The host of layout::Maker that computes.
struct Evaluator {
  using Int = int64_t;
  struct Array {
    Int get(Int position) const { return words[position]; }
    void set(Int position, Int number) {
      words[position] = static_cast<int32_t>(number);
    }

    std::vector<int32_t> words;
  };

  static Int number(int64_t n) { return n; }
  static Array fill(Int size, int32_t n) {
    return {std::vector<int32_t>(size, n)};
  }
  template <typename Body>
  static void loop(Int from, Int to, Body body) {
    for (Int i = from; i < to; ++i)
      body(i);
  }
  template <typename Body>
  static Int fold(Int from, Int to, Int carried, Body body) {
    loop(from, to, [&](Int i) { carried = body(i, carried); });
    return carried;
  }
};

struct Entry {
  int64_t number, row, column;
};
} // namespace

static DenseElementsAttr getConstant(Value tensor) {
  while (auto cast = tensor.getDefiningOp<tensor::CastOp>())
    tensor = cast.getSource();
  DenseElementsAttr elements;
  return matchPattern(tensor, m_Constant(&elements)) ? elements : nullptr;
}

static std::vector<int64_t> readIndices(DenseElementsAttr list) {
  if (list.getElementType().isInteger(32))
    return {list.value_begin<int32_t>(), list.value_end<int32_t>()};
  return {list.value_begin<int64_t>(), list.value_end<int64_t>()};
}

/// The entries of A, without those that the op skips. Nothing if the op is to
/// fail, or if its rows overlap.
static std::optional<std::vector<Entry>> readEntries(SparseMatmulOp op,
                                                     int64_t count) {
  auto lists = llvm::map_to_vector(op.getStructure(), [](Value list) {
    return readIndices(getConstant(list));
  });
  ArrayRef<int64_t> shape = op.getStaticShape(), first = lists.front();
  bool skips = op.getOutOfBounds() == OutOfBounds::Skip;
  bool isCsr = op.getFormat() == SparseFormat::Csr,
       hasPairs = lists.size() == 1;
  if (static_cast<int64_t>(first.size()) !=
      (isCsr ? shape[0] + 1 : count * (hasPairs ? 2 : 1)))
    return std::nullopt;

  std::vector<Entry> entries;
  if (isCsr) {
    if (!llvm::is_sorted(first) || first.front() != 0 || first.back() > count ||
        (first.back() < count && !skips))
      return std::nullopt;
    for (int64_t row : llvm::seq(shape[0]))
      for (int64_t i : llvm::seq(first[row], first[row + 1]))
        entries.push_back({i, row, lists[1][i]});
  } else {
    for (int64_t i : llvm::seq(count))
      entries.push_back(hasPairs ? Entry{i, first[2 * i], first[2 * i + 1]}
                                 : Entry{i, first[i], lists[1][i]});
  }
  auto isBad = [&](const Entry &entry) {
    return entry.row < 0 || entry.row >= shape[0] || entry.column < 0 ||
           entry.column >= shape[1];
  };
  if (!skips && llvm::any_of(entries, isBad))
    return std::nullopt;
  llvm::erase_if(entries, isBad);
  return entries;
}

/// `values` by slot, and conjugated if `conjugates`.
static DenseElementsAttr layOutValues(DenseElementsAttr values,
                                      ArrayRef<int32_t> order,
                                      bool conjugates) {
  ElementType element(values.getElementType());
  size_t bytes = element.getBytes();
  std::vector<char> laidOut(order.size() * bytes);
  for (auto [slot, entry] : llvm::enumerate(order)) {
    if (entry < 0)
      continue;
    char *to = &laidOut[slot * bytes];
    llvm::copy(
        values.getRawData().slice(values.isSplat() ? 0 : entry * bytes, bytes),
        to);
    // The last bit of a little-endian number is its imaginary part's sign.
    if (conjugates && element.isComplex())
      to[bytes - 1] ^= '\x80';
  }
  return DenseElementsAttr::getFromRawBuffer(
      values.getType().clone({static_cast<int64_t>(order.size())}), laidOut);
}

static int64_t getNumColumns(SparseMatmulOp op) {
  return op.getDense().getType().getDimSize(op.getAdjointB() ? 0 : 1);
}

/// Whether `op` has a constant pattern that is worth a layout, if it is valid.
static bool suitsLayout(SparseMatmulOp op, const CpuModel &cpu) {
  if (op.hasHeads() || !op.getDynamicShape().empty() ||
      !llvm::all_of(op.getStructure(), getConstant))
    return false;
  DenseElementsAttr columns = getConstant(op.getStructure().back());
  // A splat takes no room in the program, however long it is.
  if (columns.isSplat())
    return false;
  ShapedType list = columns.getType();
  int64_t numEntries = list.getDimSize(0);
  int64_t numRows = op.getStaticShape()[op.getAdjointA()];
  // Casts may hide sizes that disagree, which the op is to report.
  if (list.getRank() == 2 && list.getDimSize(1) != 2)
    return false;
  int64_t inner = op.getDense().getType().getDimSize(op.getAdjointB());
  if (ShapedType::isStatic(inner) &&
      inner != op.getStaticShape()[!op.getAdjointA()])
    return false;
  // A layout has a word for each row, which must not dwarf the program.
  if (numEntries < cpu.layoutConstantEntries || numRows > 4 * numEntries ||
      std::max(numEntries, *llvm::max_element(op.getStaticShape())) >
          layout::kMaxSize)
    return false;
  if (DenseElementsAttr values = getConstant(op.getValues()))
    return values.size() == numEntries;
  RankedTensorType values = op.getValues().getType();
  auto argument = dyn_cast<BlockArgument>(op.getValues());
  return argument && isa<func::FuncOp>(argument.getOwner()->getParentOp()) &&
         values.getDimSize(0) == numEntries &&
         !(op.getAdjointA() && isa<ComplexType>(values.getElementType())) &&
         getNumColumns(op) >= cpu.layoutGatherColumns;
}

static void layOutConstant(SparseMatmulOp op, const Tuning &tuning) {
  const CpuModel &cpu = tuning.getCpu();
  if (tuning.forcesScheduleOf("sparse_matmul") || !suitsLayout(op, cpu))
    return;
  int64_t numEntries =
      getConstant(op.getStructure().back()).getType().getDimSize(0);
  std::optional<std::vector<Entry>> entries = readEntries(op, numEntries);
  if (!entries)
    return;

  bool isAdjoint = op.getAdjointA();
  using Maker = layout::Maker<Evaluator>;
  auto forEachEntry = [&](Maker::EntryVisitor visit) {
    for (auto [number, row, column] : *entries)
      visit(number, isAdjoint ? column : row, isAdjoint ? row : column);
  };
  int64_t rowBytes = cpu.sparsePanelRowBytes;
  if (int64_t n = getNumColumns(op); ShapedType::isStatic(n) && n < rowBytes)
    rowBytes = n * ElementType(ElementType::of(op).getWideType()).getBytes();
  ArrayRef<int64_t> shape = op.getStaticShape();
  auto [words, order] = Maker({}, cpu, shape[isAdjoint], shape[!isAdjoint],
                              numEntries, rowBytes, forEachEntry)
                            .finish();

  // Without blocks, wide rows come from memory more quickly in CSR's order.
  if (op.getFormat() == SparseFormat::Csr && !isAdjoint &&
      rowBytes > kCacheLineBytes &&
      words.get(layout::kBlockColumns) >= shape[1])
    return;

  ImplicitLocOpBuilder b(op.getLoc(), op);
  // A dynamic B of the wrong size is reported as the op that the user wrote.
  op.checkShapes(b);
  auto makeWords = [&](ArrayRef<int32_t> list, ArrayRef<int64_t> sizes) {
    auto type = RankedTensorType::get(sizes, b.getI32Type());
    return arith::ConstantOp::create(b, DenseElementsAttr::get(type, list));
  };
  auto numSlots = static_cast<int64_t>(order.words.size());
  Value values;
  if (DenseElementsAttr known = getConstant(op.getValues()))
    values = arith::ConstantOp::create(
        b, layOutValues(known, order.words, isAdjoint));
  else
    values = GatherNdOp::create(
        b, op.getValues().getType().clone({numSlots}), op.getValues(),
        makeWords(order.words, {numSlots, 1}),
        /*axis=*/0, /*batch_dims=*/0, OutOfBounds::Skip);
  Value layout =
      makeWords(words.words, static_cast<int64_t>(words.words.size()));
  RankedTensorType type = op.getType();
  Value product = PreparedMatmulOp::create(b, type, layout, values,
                                           op.getDense(), op.getAdjointB());
  if (tuning.explains())
    emitRemark(op.getLoc()) << "sparse_matmul has a constant pattern, and "
                               "becomes prepared_matmul";
  op.replaceAllUsesWith(product);
  op.erase();
}

namespace {
struct LayOutPatternsPass
    : tk::impl::LayOutPatternsPassBase<LayOutPatternsPass> {
  using Base::Base;

  void runOnOperation() override {
    Operation *root = getOperation();
    auto tuning = diagnose(root, Tuning::forCpu(triple, chip, tune, explain));
    if (failed(tuning))
      return signalPassFailure();
    IRRewriter rewriter(&getContext());
    root->walk([&](SparseMatmulOp op) { layOutConstant(op, *tuning); });
    root->walk([&](SparseLayoutOp op) {
      replaceByLoops(rewriter, op, tuning->getCpu());
    });
  }
};
} // namespace
