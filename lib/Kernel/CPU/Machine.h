//===- Machine.h - Work, divided into vectors and tasks ---------*- C++ -*-===//

#ifndef TK_LIB_KERNEL_CPU_MACHINE_H
#define TK_LIB_KERNEL_CPU_MACHINE_H

#include "Emit/Buffer.h"
#include "LoopState.h"
#include "Target/CpuModel.h"

namespace mlir::tk {

/// Where a vector lies in a short row.
struct Piece {
  Val column;
  Lanes lanes;
};
using Pieces = SmallVector<Piece>;

/// The instructions that a schedule may use. The numbers that size it are in
/// `Emitter::getCpu`.
class Machine {
public:
  explicit Machine(const CpuModel &model) : processor(model.processor) {}
  /// Upstream's deallocation refuses a call of an intrinsic.
  void forbidIntrinsics() { callsIntrinsics = false; }

  /// The lanes of one register that holds a part of `element`.
  int64_t getWidth(ElementType element) const;
  /// No more than half a cache line: at a random place, a vector as long as a
  /// line touches two, even under a mask.
  int64_t getNarrowWidth(ElementType element) const;
  int64_t getVectorBytes() const { return processor.vectorBits / 8; }
  int64_t getNumRegisters() const { return processor.vectorRegisters; }
  bool hasFMA() const { return processor.hasFMA; }
  bool hasMasks() const { return processor.hasMasks; }
  /// Whether a schedule may call the intrinsics of AVX-512F.
  bool callsAVX512() const {
    return callsIntrinsics && processor.vectorBits == 512;
  }
  /// Whether one instruction loads and widens `element`.
  bool widensOnLoad(ElementType element) const {
    return processor.convertsHalf && element.getType().isF16();
  }

  /// Picks the lanes of `vector` that the integer vector `lanes` names.
  Val permute(Val vector, Val lanes) const;

  /// Covers [0, size) without a loop; it takes at most `maxVectors`, a power of
  /// two. The last pieces may overlap. If `size` is dynamic, `body` is built
  /// for 1, 2, 3, 4, 6, 8, 12, ... pieces.
  void withPieces(Val size, ElementType element, int64_t maxVectors,
                  function_ref<void(const Pieces &)> body) const;

private:
  const Processor &processor;
  bool callsIntrinsics = true;
};

/// The model of the emitter that built `value`.
inline const CpuModel &getCpu(Val value) { return value.getEmitter().getCpu(); }

/// Whether `count` elements of `bytes` each overflow into a slow shared cache.
Val isSlowToRead(Val count, int64_t bytes);

/// `width`, or a lower power of two that is known to hold `size` lanes.
int64_t fitWidth(int64_t width, Val size);

/// Covers [begin, end) with vectors, of which only the last may be partial.
void forEachVector(Emitter &e, Term begin, Term end, int64_t width,
                   function_ref<void(Val, Lanes)> body);
Vals forEachVector(Emitter &e, Term begin, Term end, int64_t width,
                   const Vals &initial,
                   function_ref<Vals(Val, Lanes, const Vals &)> body);

/// A loop over [begin, end) that takes `unroll` steps at a time, after one call
/// of `prefetch`, and then the rest.
void forEachUnrolled(Emitter &e, Term begin, Term end, int64_t unroll,
                     function_ref<void(Val first)> prefetch,
                     function_ref<void(Val)> body);

/// Builds `body` for each constant `size` in [low, high], and for any other.
void withSizeKnown(Val size, int64_t low, int64_t high,
                   function_ref<void(Val)> body);

/// Covers [begin, end) with ranges of `size`; the last may be shorter.
void forEachRange(Emitter &e, Term begin, Term end, Term size,
                  function_ref<void(Val begin, Val end)> body);
Vals forEachRange(Emitter &e, Term begin, Term end, Term size,
                  const Vals &initial,
                  function_ref<Vals(Val begin, Val end, const Vals &)> body);

/// Covers [0, count) with ranges that run in parallel and are each worth a
/// task. They depend on the sizes alone, and start at multiples of `multiple`.
/// Work is counted in elements that are loaded, lightly computed on and stored.
void parallelRanges(Emitter &e, Term count, Term workPerItem,
                    function_ref<void(Val begin, Val end)> body,
                    int64_t multiple = 1);

/// The range of one of `numShares` equal parts of [0, total), which start at
/// multiples of `multiple`.
std::pair<Val, Val> getEvenShare(Val total, Val share, Val numShares,
                                 int64_t multiple = 1);

/// How many threads `work` can keep busy. It must not affect any rounding.
Val countThreadsFor(Val work);

/// Whether a `math` function, which is long code, has fused into `op`.
bool holdsMath(Operation *op);

/// `condition`, with the hint that it is true. Registers then go to that path.
Val likely(Val condition);

/// `sliceLanes`, part by part.
Vals sliceParts(const Vals &parts, int64_t begin, int64_t width);
/// The lanes of `low` and then those of `high`, part by part.
Vals concatLanes(Vals low, const Vals &high);

/// Combines the halves of `state` until it is `width` lanes wide.
Vals narrowLanes(Vals state, int64_t width,
                 function_ref<Vals(const Vals &, const Vals &)> combine);

/// Combines the lanes of a vector pairwise, into a scalar.
Val reduceLanes(Val vector, function_ref<Val(Val, Val)> combine);

/// An index whose bits are the lanes of an i1 vector, or the i1 itself.
Val getLaneBits(Val conditions);

/// The bytes of an integer as lanes, the lowest first.
Val splitIntoBytes(Val integer);

/// Transposes squares of `rows.size()` lanes, which lie side by side in the
/// vectors. Both sizes are powers of two.
Vals transposeLanes(ArrayRef<Val> rows);

} // namespace mlir::tk

#endif // TK_LIB_KERNEL_CPU_MACHINE_H
