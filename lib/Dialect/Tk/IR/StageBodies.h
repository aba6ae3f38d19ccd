//===- StageBodies.h - The bodies of tk.kernel.segments ---------*- C++ -*-===//

#ifndef TK_LIB_DIALECT_TK_IR_STAGEBODIES_H
#define TK_LIB_DIALECT_TK_IR_STAGEBODIES_H

#include "KernelBody.h"

namespace mlir::tk {

inline KernelBody getStageReader(SegmentsKernelOp op, unsigned stage) {
  return {op, 2 * stage};
}

inline KernelBody getStageWriter(SegmentsKernelOp op, unsigned stage) {
  return {op, 2 * stage + 1};
}

/// It gives the offsets or the ids.
inline KernelBody getListReader(SegmentsKernelOp op) {
  return {op, static_cast<unsigned>(op.getBodies().size() - 1)};
}

/// The stage that `body` belongs to, unless it reads the list.
inline std::optional<StageAttr> getStageOf(KernelBody body) {
  auto op = cast<SegmentsKernelOp>(*body.getOp());
  unsigned stage = body.getNumber() / 2;
  return stage < op.getStages().size() ? std::optional(op.getStage(stage))
                                       : std::nullopt;
}

} // namespace mlir::tk

#endif // TK_LIB_DIALECT_TK_IR_STAGEBODIES_H
