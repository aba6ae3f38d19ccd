//===- Gather.cpp - gather_nd on the CPU ----------------------------------===//
//
// Every element is written from what is read, and no input is the destination.
// So vectors may overlap, and a row needs no masks:
//
//   a row of 11, in vectors of 8:   [0 1 2 3 4 5 6 7]
//                                         [3 4 5 6 7 8 9 10]
//
//===----------------------------------------------------------------------===//

#include "Conversion/TkToVector/Schedules.h"
#include "Kernel/FlatView.h"
#include "Kernel/Nest.h"
#include "Kernel/Schedule.h"

using namespace mlir;
using namespace mlir::tk;

namespace {
struct Gather {
  Gather(Emitter &e, const Machine &machine, GatherKernelOp op);

  /// Calls `build` with `view`, or with one that stores past the caches. That
  /// one must be written in whole vectors, at multiples of `width`.
  void withStreaming(function_ref<void(const GatherView &)> build) const;
  void emitRows() const;
  void copyRows(const GatherView &rows, int64_t piece) const;
  void emitScalars() const;
  void emitVectors() const;
  /// Divides the result evenly among tasks, at multiples of `multiple`, and
  /// shows `body` the columns [begin, end) of each strip.
  void
  forEachStretch(const GatherView &all, int64_t multiple,
                 function_ref<void(const GatherView &strip, Val begin, Val end)>
                     body) const;

  Emitter &e;
  const CpuModel &cpu;
  GatherView view;
  Val numColumns;
  /// Whether lookups choose element by element, and not whole rows.
  bool choosesElements;
  bool callsFunctions;
  int64_t width;
};
} // namespace

/// A plain copy moves a cache line at a time, whatever its elements.
static int64_t chooseWidth(const Machine &machine, GatherKernelOp op,
                           const GatherView &view, bool choosesElements) {
  ElementType element = view.reader.getElement();
  int64_t width = machine.getWidth(element);
  if (choosesElements || !view.writer.isPlain() ||
      !KernelBody(op, 0).getYielded().front().getDefiningOp<KernelLookupOp>())
    return width;
  return std::max(width, kCacheLineBytes / element.getBytes());
}

Gather::Gather(Emitter &e, const Machine &machine, GatherKernelOp op)
    : e(e), cpu(e.getCpu()), view(GatherView::get(e, op)),
      numColumns(view.columns.getSize()),
      choosesElements(view.reader.choosesAlong(view.columns)),
      callsFunctions(holdsMath(op)),
      width(chooseWidth(machine, op, view, choosesElements)) {}

void Gather::withStreaming(function_ref<void(const GatherView &)> build) const {
  const Access &result = view.writer.getDestination();
  int64_t bytes = result.getElement().getBytes();
  int64_t alignment = std::min(width * bytes, kCacheLineBytes);
  Val streams =
      e.boolean(result.getStride(view.columns).is(1)) &
      (view.strips.getSize() * numColumns >= cpu.streamingBytes / bytes) &
      (numColumns % width == 0);
  for (const Axis::Run &run : view.strips.getRuns())
    streams = streams & (result.getStride({run.size, run.dim}) % width == 0);
  if (!streams.is(false))
    streams =
        streams & result.getBuffer().isAligned(result.getOffset(), alignment);
  GatherView streaming = view;
  streaming.writer = view.writer.streaming(alignment);
  e.when(streams, [&] { build(streaming); }, [&] { build(view); });
}

//===----------------------------------------------------------------------===//
// Rows
//===----------------------------------------------------------------------===//

namespace {
/// The strips as [outer, list, inner], where each step of `list` may choose
/// other rows, and no step of `inner` does.
struct Strips {
  Strips(const Reader &reader, const Axis &strips)
      : outer(strips), list(strips.getSize().getEmitter(), {}, {}, nullptr),
        inner(list) {
    while (!outer.getRuns().empty() &&
           (list.getRuns().empty() || !reader.choosesAlong(list))) {
      inner = list.followedBy(inner);
      list = outer.getLinearTail();
      outer = outer.withoutLinearTail();
    }
  }

  Axis outer, list, inner;
};
} // namespace

/// A row has at least `piece` elements and, unless that is the full width,
/// fewer than twice as many.
void Gather::copyRows(const GatherView &rows, int64_t piece) const {
  Strips strips(rows.reader, rows.strips);
  // Short rows take less time each, and so are fetched from further ahead.
  constexpr int64_t kMaxFactor = 4;
  Val bytes =
      strips.inner.getSize() * numColumns * rows.reader.getElement().getBytes();
  Val distance =
      cpu.lookupPrefetchEntries *
      clamp(cpu.lookupPrefetchBytes / max(2 * bytes, 1), 1, kMaxFactor);
  auto copyRow = [&](const GatherView &row) {
    if (piece == width)
      e.loop(0, numColumns - piece, piece, [&](Val i) { row.copy(i, piece); });
    else if (piece > 1 && !numColumns.is(piece))
      row.copy(0, piece);
    row.copy(numColumns - piece, piece);
  };
  auto copyStretch = [&](const Stretch &stretch, const Vals &) {
    GatherView list = rows.at(strips.outer, stretch.outer);
    e.loop(stretch.begin, stretch.end, 1, [&](Val entry) {
      Val ahead = min(entry + distance, strips.list.getSize() - 1);
      list.reader.at(strips.list, ahead)
          .prefetchLookups(cpu.lookupPrefetchBytes, cpu.cachedBytes);
      e.loop(0, strips.inner.getSize(), 1, [&](Val strip) {
        copyRow(
            list.at(strips.list, entry).at(strips.inner, strip).alongColumns());
      });
    });
    return Vals();
  };
  // Finding a row costs about as much as a vector of it.
  Val work = strips.inner.getSize() * (numColumns + width / 2);
  parallelRanges(e, strips.outer.getSize() * strips.list.getSize(), work,
                 [&](Val begin, Val end) {
                   tk::forEachStretch(begin, end, strips.list.getSize(), {},
                                      copyStretch);
                 });
}

void Gather::emitRows() const {
  for (int64_t piece = 1; piece < width; piece *= 2)
    e.when((numColumns >= piece) & (numColumns < 2 * piece),
           [&] { copyRows(view, piece); });
  e.when(numColumns >= width, [&] {
    withStreaming([&](const GatherView &rows) { copyRows(rows, width); });
  });
}

//===----------------------------------------------------------------------===//
// Long rows, and elements
//===----------------------------------------------------------------------===//

void Gather::forEachStretch(
    const GatherView &all, int64_t multiple,
    function_ref<void(const GatherView &, Val, Val)> body) const {
  auto visit = [&](const Stretch &stretch, const Vals &) {
    body(all.at(all.strips, stretch.outer).alongColumns(), stretch.begin,
         stretch.end);
    return Vals();
  };
  constexpr int64_t kChosenElementWork = 4;
  parallelRanges(
      e, all.strips.getSize() * numColumns,
      choosesElements ? kChosenElementWork : 1,
      [&](Val begin, Val end) {
        tk::forEachStretch(begin, end, numColumns, {}, visit);
      },
      multiple);
}

void Gather::emitVectors() const {
  withStreaming([&](const GatherView &all) {
    forEachStretch(
        all, width, [&](const GatherView &strip, Val begin, Val end) {
          forEachVector(e, begin, end, width,
                        [&](Val i, Lanes lanes) { strip.copy(i, lanes); });
        });
  });
}

/// Fetches all that `table` chooses among, if `count` lookups would touch most
/// of it. Memory comes faster in order than at random.
static void prefetchChoices(const Table &table, Val count) {
  SmallVector<Axis> axes = table.getChosenAxes();
  const Access &start = table.getAccess();
  if (axes.size() != 1 || !start.getStride(axes[0]).is(1))
    return;
  int64_t perLine = kCacheLineBytes / start.getElement().getBytes();
  Val size = axes[0].getSize();
  count.getEmitter().loop(0, select(size / perLine < count, size, 0), perLine,
                          [&](Val i) { start.at(axes[0], i).prefetch(); });
}

void Gather::emitScalars() const {
  // Around a single element, the loop itself would be half of the work.
  constexpr int64_t kUnroll = 4;
  forEachStretch(view, 1, [&](const GatherView &strip, Val begin, Val end) {
    for (const Table &table : strip.reader.getTables())
      prefetchChoices(table, end - begin);
    forEachUnrolled(e, begin, end, kUnroll, /*prefetch=*/nullptr,
                    [&](Val i) { strip.copy(i, Lanes()); });
  });
}

static const Schedules<const Gather> kSchedules(
    Hardware::Cpu, "gather_nd",
    {
        {"rows",
         {},
         {"the indices name rows of at most task-work elements",
          [](const Gather &op) {
            return (op.numColumns <= op.cpu.taskWork) & !op.choosesElements;
          }},
         &Gather::emitRows},
        {"scalars",
         {},
         {"the indices name elements, no math function has fused, and "
          "has-fast-gather is off",
          [](const Gather &op) {
            return op.e.boolean(op.choosesElements && !op.callsFunctions &&
                                !op.cpu.hasFastGather);
          }},
         &Gather::emitScalars},
        {"vectors", {}, {}, &Gather::emitVectors},
    });

template <>
void tk::emitSchedule(Emitter &e, const Machine &machine, GatherKernelOp op) {
  Gather gather(e, machine, op);
  e.when(!isEmpty(e, e.shapeOf(op.getInit())),
         [&] { kSchedules.emit(e, gather); });
}
