//===- Device.h - Launches, warps and shared memory -------------*- C++ -*-===//

#ifndef TK_LIB_KERNEL_GPU_DEVICE_H
#define TK_LIB_KERNEL_GPU_DEVICE_H

#include "Emit/Buffer.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace mlir::tk::device {

constexpr int64_t kLogWarpSize = 5, kWarpSize = 1 << kLogWarpSize;
/// The most that a thread moves in one access.
constexpr int64_t kChunkBytes = 16;
constexpr int64_t kMaxBlockSize = 1024;
/// The most that a kernel can declare. More must be asked for at its launch.
constexpr int64_t kMaxStaticSharedBytes = 48 << 10;

/// The least n with 2^n >= `size`; 0 for a size of 0.
Val log2Ceil(Val size);

//===----------------------------------------------------------------------===//
// On the host. A count may be 0, or more than one grid can hold.
//===----------------------------------------------------------------------===//

struct LaunchOptions {
  int64_t blockSize;
  /// How many blocks must fit on a multiprocessor at once, which limits their
  /// registers. 0 leaves that to the assembler.
  int64_t minBlocks = 0;
  /// If not null, so many neighbouring blocks form a cluster: see Cluster.h. It
  /// must divide the number of blocks.
  Val clusterSize = {};
};

/// Runs `body` in all threads of `count` blocks, with the block's number.
void forEachBlock(Val count, const LaunchOptions &options,
                  function_ref<void(Val block)> body);
/// Runs `body` in `count` threads. It may hold no barrier and no shuffle.
void forEachThread(Val count, function_ref<void(Val)> body);
/// The same for a matrix, with neighbouring threads in neighbouring columns.
void forEachCell(Val rows, Val columns,
                 function_ref<void(Val row, Val column)> body);

/// Turns the allocas of shared memory in `launch` into its attributions or, if
/// those cannot hold them, into its dynamic shared memory. `getLimit` gives the
/// most that they take together, if that is known.
void declareSharedMemory(gpu::LaunchOp launch,
                         function_ref<int64_t()> getLimit = nullptr);

/// Scratch memory in which every part is `value`. The caller must free it.
Buffer makeFilled(Type elementType, Val count, Term value);

//===----------------------------------------------------------------------===//
// In a kernel
//===----------------------------------------------------------------------===//

/// The thread's number within its block, and within its warp.
Val getThread(Emitter &e);
Val getLane(Emitter &e);

void barrier(Emitter &e);

/// The `values` that lane `source` holds. The whole warp must take part.
Vals shuffle(ArrayRef<Val> values, Val source);

/// A vector of `scalars`, or the only one.
Val fromLanes(ArrayRef<Val> scalars);

/// The bits of any scalars and vectors as i32 values, and back to the types of
/// `like`.
Vals toWords(ArrayRef<Val> values);
Vals fromWords(ArrayRef<Val> words, ArrayRef<Val> like);

/// An array in the shared memory of the kernel being built.
class Shared {
public:
  /// Each slot holds values of the types of `like`.
  Shared(int64_t numSlots, ArrayRef<Val> like);

  Vals load(Val slot) const;
  void store(Val slot, ArrayRef<Val> values) const;

  /// Stores in the block of this cluster that has `rank`.
  void storeTo(Val rank, Val slot, ArrayRef<Val> values) const;

private:
  /// Word by word, so that neighbouring slots lie in different banks.
  Val getPosition(Val slot, int64_t word) const {
    return slot + word * numSlots;
  }

  int64_t numSlots, numWords;
  Vals like;
  Value memory;
};

/// Contiguous elements in the shared memory of the kernel being built.
class SharedArray {
public:
  /// `count` is a constant, or comes from the host.
  SharedArray(Type elementType, Val count);

  /// One access of up to 16 bytes. `position` is a multiple of its width.
  Val load(Val position, int64_t width = 1) const;
  void store(Val position, Val value) const;
  /// Adds 1 to an integer, atomically among the threads of the block.
  void increment(Val position) const;

private:
  Type elementType;
  Value start;
};

/// The same as a `Buffer`, which starts on a chunk.
Buffer makeSharedBuffer(Emitter &e, Type elementType, int64_t count);

/// Whether each of `conditions` holds in any thread of the block. All must take
/// part, and what they stored before is visible after. Not for use in a loop.
Vals holdsInAnyThread(ArrayRef<Val> conditions);

/// Runs `compute` in the first thread, and gives the index that it returns to
/// the whole block. Not for use in a loop.
Val computeOnce(Emitter &e, function_ref<Val()> compute);

} // namespace mlir::tk::device

#endif // TK_LIB_KERNEL_GPU_DEVICE_H
