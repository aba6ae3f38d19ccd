//===- Matmul.cpp - Packed, register-blocked matrix products --------------===//
//
// C += A B, where the elements of A and of B may be computed from any inputs.
//
//                           B block: in the second-level cache
//                          +----+----+----+
//                          |    |    |    |  depth
//                          +----+----+----+
//    A panel: in the  +---++----+----+----+
//    first-level cache|   ||tile|    |    |  in registers
//                     +---++----+----+----+
//
// Both are packed, so the inner loop sees no strides, types or edges. The work
// is a list of [batch, block of columns, panel of rows], of which each thread
// takes an equal part. That cannot change the order of the sums.
//
// A product on one block of rows may pack all of B into memory that its caller
// keeps, and then finds it there for the next block.
//
//===----------------------------------------------------------------------===//

#include "Schedules.h"
#include "Tiling.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::tk;

/// How many multiply-adds take as long as one unit of work.
static constexpr int64_t kProductsPerWork = 4;

namespace {

/// The operands of a product, all at the same place.
struct Operands {
  Operands at(const Axis &axis, Term steps) const {
    return {a.at(axis, steps), b.at(axis, steps), c.at(axis, steps)};
  }

  Reader a, b;
  Access c;
};

/// The sizes of a block, and where its thread packs it.
struct PackedBlock {
  Val depth, columns;
  /// Offsets: of B in `Matmul::packed`, and of the others in scratch memory.
  Val b, a, tile;
};

class Matmul {
public:
  Matmul(const Machine &machine, ElementType element, const Axis &batch,
         const Space &space);
  void emit(const Operands &operands, const KeptB *kept);

private:
  void emitPanels(const Operands &operands, const PackedBlock &block,
                  Val firstPanel, Val endPanel) const;
  void packB(const Reader &b, const PackedBlock &block) const;
  void packA(const Reader &a, Val rows, const PackedBlock &block) const;
  Vals multiplyTile(const PackedBlock &block, Val column,
                    int64_t numVectors) const;
  Val fillsVectors(Val columns, int64_t count) const;
  void addTile(const Vals &sums, const Access &c, Val rows, Val columns,
               const PackedBlock &block) const;

  Emitter &e;
  ElementType element;
  Axis batch, m, n, k;
  int64_t width, blockDepth, tileRows, tileVectors, tileColumns;
  bool isATransposed = false;
  std::optional<Buffer> scratch, packed;
};

} // namespace

Matmul::Matmul(const Machine &machine, ElementType element, const Axis &batch,
               const Space &space)
    : e(batch.getSize().getEmitter()), element(element), batch(batch),
      m(space.rows), n(space.columns), k(space.depth),
      width(machine.getWidth(element)), blockDepth(e.getCpu().matmulBlockDepth),
      tileRows(e.getCpu().matmulTileRows),
      tileVectors(e.getCpu().matmulTileVectors) {
  if (std::optional<int64_t> columns = n.getSize().getConstant())
    tileVectors =
        std::min(llvm::divideCeilSigned(*columns, width), tileVectors);
  if (std::optional<int64_t> rows = m.getSize().getConstant())
    tileRows = std::min(tileRows, *rows);
  tileColumns = tileVectors * width;
}

/// B becomes [tile, depth, tileColumns], with zeros in the rest of its last
/// vector.
void Matmul::packB(const Reader &b, const PackedBlock &block) const {
  auto put = [&](Val step, Val column, Val values) {
    Val within = column % tileColumns;
    packed->set(block.b + (column - within) * block.depth + step * tileColumns +
                    within,
                values, width);
  };
  auto pack = [&](Val step, Val column, Lanes lanes) {
    put(step, column,
        lanes.fill(b.at(k, step).read(n, column, lanes).front(), 0));
  };
  // A transposed B is turned in registers, in squares of `width` columns.
  auto packSquare = [&](Val step, Val column) {
    Vals square;
    for (int64_t i : llvm::seq(width)) {
      Reader source = b.at(n, column + i);
      source.at(n, width).at(k, step).prefetch();
      square.push_back(source.read(k, step, width).front());
    }
    for (auto [i, values] : llvm::enumerate(transposeLanes(square)))
      put(step + i, column, values);
  };
  auto packColumns = [&](Val column, Lanes lanes) {
    Val edge = e.index(0);
    if (!lanes.isPartial() && countGathers(b, k) == 0) {
      edge = roundDown(block.depth, width);
      e.loop(0, edge, width, [&](Val step) { packSquare(step, column); });
    }
    e.loop(edge, block.depth, 1, [&](Val step) { pack(step, column, lanes); });
  };
  // Either way, B is read in the order of its memory.
  if (countGathers(b, n) > 0)
    return forEachVector(e, 0, block.columns, width, packColumns);
  e.loop(0, block.depth, 1, [&](Val step) {
    forEachVector(e, 0, block.columns, width, [&](Val column, Lanes lanes) {
      // A block cuts rows too short for the processor to prefetch them.
      b.at(k, step + e.getCpu().matmulPrefetchRows).at(n, column).prefetch();
      pack(step, column, lanes);
    });
  });
}

/// A becomes [tileRows, blockDepth], where its last row stands in for missing
/// ones. A transposed A becomes [blockDepth, tileRows], with zeros for those.
void Matmul::packA(const Reader &a, Val rows, const PackedBlock &block) const {
  if (isATransposed)
    return e.loop(0, block.depth, 1, [&](Val step) {
      Reader source = a.at(k, step);
      source.at(m, 2 * tileRows).prefetch();
      Lanes lanes(llvm::PowerOf2Ceil(tileRows), rows);
      // The overhang of the last step reaches into the room for a tile.
      scratch->set(block.a + step * tileRows,
                   lanes.fill(source.read(m, 0, lanes).front(), 0),
                   lanes.getWidth());
    });
  e.loop(0, tileRows, 1, [&](Val row) {
    Reader source = a.at(m, min(row, rows - 1));
    forEachVector(e, 0, block.depth, width, [&](Val step, Lanes lanes) {
      source.at(m, tileRows).at(k, step).prefetch();
      scratch->set(block.a + row * blockDepth + step,
                   source.read(k, step, lanes).front(), width);
    });
  });
}

Vals Matmul::multiplyTile(const PackedBlock &block, Val column,
                          int64_t numVectors) const {
  Type type = getLaneType(element.getComputeType(), width);
  Val panel = block.b + column * block.depth;
  return e.loop(0, block.depth, 1,
                Vals(tileRows * numVectors, e.constant(type, 0)),
                [&](Val step, const Vals &sums) {
                  Vals b, next;
                  for (int64_t vector : llvm::seq(numVectors))
                    b.push_back(packed->get(
                        panel + step * tileColumns + vector * width, width));
                  for (int64_t row : llvm::seq(tileRows)) {
                    Val offset = isATransposed ? step * tileRows + row
                                               : step + row * blockDepth;
                    Val a = scratch->get(block.a + offset).splat(width);
                    for (Val factor : b)
                      next.push_back(fma(a, factor, sums[next.size()]));
                  }
                  return next;
                });
}

void Matmul::addTile(const Vals &sums, const Access &c, Val rows, Val columns,
                     const PackedBlock &block) const {
  int64_t numVectors = static_cast<int64_t>(sums.size()) / tileRows;
  int64_t pitch = numVectors * width;
  auto addTo = [&](Term row, Term column, Val sum, Lanes lanes) {
    Access place = c.at(m, row);
    place.store(place.load(n, column, lanes).front() + sum, n, column, lanes);
  };
  auto addWhole = [&] {
    for (int64_t i : llvm::seq<int64_t>(sums.size()))
      addTo(i / numVectors, i % numVectors * width, sums[i], width);
  };
  auto addEdge = [&] {
    for (int64_t i : llvm::seq<int64_t>(sums.size()))
      scratch->set(block.tile + i * width, sums[i], width);
    e.loop(0, rows, 1, [&](Val row) {
      forEachVector(e, 0, columns, width, [&](Val column, Lanes lanes) {
        addTo(row, column,
              scratch->get(block.tile + row * pitch + column, width), lanes);
      });
    });
  };
  // A strided tile takes too much code to unroll.
  if (!c.getStride(n).is(1))
    return addEdge();
  e.when((rows == tileRows) & (columns == pitch), addWhole, addEdge);
}

/// Whether a tile of `columns` reaches into the last of `count` vectors.
Val Matmul::fillsVectors(Val columns, int64_t count) const {
  // With a static size, this folds away the counts that no tile has.
  Val lastVectors = ceilDiv(n.getSize() % tileColumns, width);
  return ((lastVectors == count) | (count == tileVectors)) &
         (ceilDiv(columns, width) == count);
}

void Matmul::emitPanels(const Operands &operands, const PackedBlock &block,
                        Val firstPanel, Val endPanel) const {
  e.loop(firstPanel, endPanel, 1, [&](Val panel) {
    Operands here = operands.at(m, panel * tileRows);
    Val rows = min(m.getSize() - panel * tileRows, tileRows);
    packA(here.a, rows, block);
    forEachRange(e, 0, block.columns, tileColumns, [&](Val begin, Val end) {
      Access c = here.c.at(n, begin);
      for (int64_t row : llvm::seq(tileRows))
        c.at(m, row).at(n, tileColumns - 1).prefetch(/*forWriting=*/true);
      // The last tile of a row takes only as many vectors as it fills.
      for (int64_t count : llvm::seq<int64_t>(1, tileVectors + 1))
        e.when(fillsVectors(end - begin, count), [&] {
          addTile(multiplyTile(block, begin, count), c, rows, end - begin,
                  block);
        });
    });
  });
}

KeptB KeptB::allocate(ElementType element, Val depth, Val columns) {
  Emitter &e = depth.getEmitter();
  int64_t tileColumns =
      e.getCpu().matmulTileVectors * Machine(e.getCpu()).getWidth(element);
  Value size = depth * (columns + tileColumns);
  auto packed = memref::AllocOp::create(
      e, MemRefType::get(ShapedType::kDynamic, element.getType()), size,
      e.getI64IntegerAttr(kCacheLineBytes));
  auto source =
      memref::AllocaOp::create(e, MemRefType::get({}, e.getIndexType()));
  Access(e, source).store(e.index(-1));
  return {packed, source};
}

void KeptB::free(Emitter &e) const { memref::DeallocOp::create(e, packed); }

void Matmul::emit(const Operands &operands, const KeptB *kept) {
  isATransposed = countGathers(operands.a, k) > countGathers(operands.a, m);
  Val columns = max(n.getSize(), 1);
  Val numBlocks = ceilDiv(columns, e.getCpu().matmulBlockBytes / blockDepth /
                                       element.getBytes());
  Val blockColumns = roundUp(ceilDiv(columns, numBlocks), tileColumns);
  numBlocks = ceilDiv(n.getSize(), blockColumns);
  Val numPanels = ceilDiv(m.getSize(), tileRows);
  Val numItems = batch.getSize() * numBlocks * numPanels;
  Val itemWork = blockColumns * k.getSize() * tileRows / kProductsPerWork;
  Val numThreads = min(countThreadsFor(numItems * itemWork), max(numItems, 1));

  Val keeps = e.boolean(false), isPacked = keeps;
  if (kept && operands.b.getInputs().size() == 1) {
    keeps = (batch.getSize() == 1) & (numThreads == 1) & (numItems > 0) &
            (roundUp(columns, tileColumns) * k.getSize() <=
             e.shapeOf(kept->packed).front());
    Access source(e, kept->source);
    Val last = source.load().front();
    Val offset = operands.b.getInputs().front().getOffset();
    isPacked = keeps & (last == offset);
    source.store(select(keeps, offset, last));
  }

  int64_t line = kCacheLineBytes / element.getBytes();
  Val bSize = select(
      keeps, 0, roundUp(blockColumns * min(k.getSize(), blockDepth), line));
  Val share = roundUp(bSize + tileRows * (blockDepth + tileColumns), line);
  scratch = Buffer::onHeap(element.getType(), numThreads * share);
  packed = keeps.is(false)
               ? *scratch
               : Buffer::select(keeps, Access(e, kept->packed).getBuffer(),
                                *scratch);

  e.parallel(numThreads, [&](Val thread) {
    Val b = thread * share, a = b + bSize, tile = a + tileRows * blockDepth;
    auto emitStretch = [&](const Stretch &panels, const Vals &) {
      Val column = panels.outer % numBlocks * blockColumns;
      Operands here =
          operands.at(batch, panels.outer / numBlocks).at(n, column);
      Val blockWidth = min(n.getSize() - column, blockColumns);
      forEachRange(e, 0, k.getSize(), blockDepth, [&](Val begin, Val end) {
        Val place =
            column * k.getSize() + begin * roundUp(blockWidth, tileColumns);
        PackedBlock block = {end - begin, blockWidth, select(keeps, place, b),
                             a, tile};
        Operands part = here.at(k, begin);
        e.when(!isPacked, [&] { packB(part.b, block); });
        emitPanels(part, block, panels.begin, panels.end);
      });
      return Vals();
    };
    forEachStretch(numItems * thread / numThreads,
                   numItems * (thread + 1) / numThreads, numPanels, {},
                   emitStretch);
  });
  scratch->free();
}

void tk::emitMatmul(Nest &nest, const Machine &machine,
                    const Contraction &contraction, const KeptB *kept) {
  const auto &[a, b, batch, rows, columns, depth] = contraction;
  const Access &c = nest.getOutputs().front();
  Matmul(machine, c.getElement(), batch, {rows, columns, depth})
      .emit({a, b, c}, kept);
}
