//===- Processor.h - The processor that code is generated for ---*- C++ -*-===//

#ifndef TK_TARGET_PROCESSOR_H
#define TK_TARGET_PROCESSOR_H

#include "llvm/Support/Error.h"

#include <string>

namespace mlir::tk {

/// A processor as LLVM names it, and what the schedules need to know about it.
struct Processor {
  /// An empty `triple` is the host's. An empty `chip` is the host processor,
  /// or the baseline of another architecture.
  static llvm::Expected<Processor> get(llvm::StringRef triple,
                                       llvm::StringRef chip);

  std::string triple;
  std::string chip;
  std::string features;

  unsigned vectorBits = 128;
  unsigned vectorRegisters = 16;
  /// Whether it converts between f16 and f32 without a library call.
  bool convertsHalf = false;
  bool hasAVX2 = false;
  bool hasFMA = false;
  /// Whether stores and arithmetic under a mask are about as fast as without.
  bool hasMasks = false;
  /// Whether a gather instruction beats loading lane by lane.
  bool hasFastGather = false;
  /// The second-level cache of a core that schedules may count on.
  unsigned privateCacheBytes = 512 << 10;
  /// Long rows that are read in any order gain from prefetching once they take
  /// more than this.
  unsigned unfetchedBytes = 256 << 10;
  /// Whether the last-level cache is so slow that even plain streams from it
  /// are worth prefetching.
  bool hasSlowSharedCache = false;
};

/// The processor whose code runs on every other of `triple`'s architecture.
llvm::StringRef getBaselineChip(llvm::StringRef triple);

inline constexpr llvm::StringLiteral kGpuTriple = "nvptx64-nvidia-cuda";
/// `chip` if it names a GPU that tk supports; the oldest of those if empty.
llvm::Expected<std::string> getGpuChip(llvm::StringRef chip);

} // namespace mlir::tk

#endif // TK_TARGET_PROCESSOR_H
