//===- FirstFailure.h - Checks in parallel loops ----------------*- C++ -*-===//

#ifndef TK_LIB_KERNEL_CPU_FIRSTFAILURE_H
#define TK_LIB_KERNEL_CPU_FIRSTFAILURE_H

#include "Machine.h"

namespace mlir::tk {

/// The lowest position at which any task saw bad data. Reporting that one
/// makes the message the same for any number of threads.
class FirstFailure {
public:
  explicit FirstFailure(Emitter &e);

  void record(Val position) const;
  /// Records where `isValid` fails in [begin, end), tested `width` at a time.
  /// It may be called more than once for a position.
  void test(Val begin, Val end, int64_t width,
            function_ref<Val(Val position, Lanes)> isValid) const;
  /// After the join: whether anything was recorded.
  Val hasHappened() const;
  /// After the join: runs `check` at the recorded position, if there is one.
  void report(function_ref<void(Val position)> check) const;

private:
  Buffer lowest;
};

/// `FirstFailure::test`, in parallel.
FirstFailure testAll(Val begin, Val end, int64_t width,
                     function_ref<Val(Val position, Lanes)> isValid);

} // namespace mlir::tk

#endif // TK_LIB_KERNEL_CPU_FIRSTFAILURE_H
