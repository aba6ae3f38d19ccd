//===- SegmentsKernelOp.cpp - tk.kernel.segments --------------------------===//

#include "KernelBody.h"

using namespace mlir;
using namespace mlir::tk;

SmallVector<BodyRole> SegmentsKernelOp::getBodyRoles() {
  SmallVector<BodyRole> roles;
  for (StageAttr stage : getStages().getAsRange<StageAttr>()) {
    roles.push_back({stage.getReaderRank()});
    roles.back().hasSegment = getGrouping().has_value();
    roles.push_back({stage.getWriterRank(), BodyRole::Writer});
    roles.back().isStored = stage.getStored();
  }
  if (getGrouping())
    roles.push_back({1, BodyRole::Indices});
  return roles;
}

OperandRange SegmentsKernelOp::getStageSizes(unsigned stage) {
  OperandRange sizes = getSizes();
  for (unsigned earlier : llvm::seq(stage))
    sizes = sizes.drop_front(getStage(earlier).getReaderRank() - 1);
  return sizes.take_front(getStage(stage).getReaderRank() - 1);
}

static bool isWellFormed(StageAttr stage, bool isGrouped) {
  if (stage.getWriterRank() == 0 ||
      stage.getWriterRank() > stage.getReaderRank() ||
      llvm::is_contained({CombinerKind::Assign, CombinerKind::LogAddExp},
                         stage.getCombiner()))
    return false;
  return stage.getKind() == StageKind::Entry ||
         (isGrouped && stage.getWriterRank() == stage.getReaderRank() &&
          (stage.getKind() == StageKind::Softmax || stage.getStored()));
}

LogicalResult SegmentsKernelOp::verify() {
  if (getStages().empty() || getGrouping().has_value() != !!getCount())
    return emitOpError("expected a stage, and a count with any grouping");
  size_t numSizes = 0;
  for (StageAttr stage : getStages().getAsRange<StageAttr>()) {
    if (!isWellFormed(stage, getGrouping().has_value()))
      return emitOpError() << "cannot run " << stage;
    numSizes += stage.getReaderRank() - 1;
  }
  if (getSizes().size() != numSizes)
    return emitOpError() << "expected " << numSizes << " sizes";
  return success();
}

LogicalResult KernelStageOp::verify() {
  auto kernel = cast<SegmentsKernelOp>((*this)->getParentOp());
  unsigned own = (*this)->getParentRegion()->getRegionNumber() / 2;
  if (own >= kernel.getStages().size() || getStage() >= own ||
      kernel.getStage(getStage()).getKind() == StageKind::Segment)
    return emitOpError("expected an earlier stage that has entries");
  AffineMap map = getMap();
  if (map.getNumResults() != kernel.getStage(getStage()).getWriterRank() ||
      !map.isProjectedPermutation(/*allowZeroInResults=*/true) ||
      map.getResult(0) != getAffineDimExpr(0, getContext()))
    return emitOpError("expected a map to the same entry of that stage");
  return success();
}
