//===- SegmentsView.cpp - The stages of tk.kernel.segments ----------------===//

#include "SegmentsView.h"

#include "Dialect/Tk/IR/StageBodies.h"

using namespace mlir;
using namespace mlir::tk;

SmallVector<unsigned> Stage::getFeatureDims() const {
  return getDims(1, attr.getWriterRank());
}

SmallVector<unsigned> Stage::getTermDims() const {
  return getDims(attr.getWriterRank(), attr.getReaderRank());
}

Val Stage::countFeatures() const {
  return shape[0].getEmitter().product(
      ArrayRef(shape).take_front(attr.getWriterRank()).drop_front());
}

Val Stage::countTerms() const {
  return shape[0].getEmitter().product(ArrayRef(shape)
                                           .take_front(attr.getReaderRank())
                                           .drop_front(attr.getWriterRank()));
}

bool Stage::usesSegment() const {
  return reader.usesPosition(attr.getReaderRank());
}

static bool hasFactors(const Stage &stage) {
  return stage.reader.getTypes().size() == 2;
}

Vals Stage::getInitial(int64_t width) const {
  Emitter &e = shape[0].getEmitter();
  return splatParts(
      hasFactors(*this) ? element.getZero(e) : combiner.identity(e), width);
}

Vals Stage::accumulate(ArrayRef<Val> total, ArrayRef<Val> read,
                       Lanes lanes) const {
  size_t numParts = total.size();
  return lanes.fill(hasFactors(*this)
                        ? multiplyAdd(read.take_front(numParts),
                                      read.drop_front(numParts), total)
                        : combiner.combine(total, combiner.lift(read)),
                    total);
}

Vals Stage::getDropped() const {
  Emitter &e = shape[0].getEmitter();
  if (attr.getLog())
    return {e.constant(element.getComputeType(),
                       -std::numeric_limits<double>::infinity())};
  return element.getZero(e);
}

static Stage getStage(Emitter &e, SegmentsKernelOp op, unsigned number,
                      Value init) {
  StageAttr attr = op.getStage(number);
  Val numEntries = e.wrap(op.getNumEntries());
  Val numSegments = op.getCount() ? e.wrap(op.getCount()) : e.index(0);
  Vals shape = concat({numEntries, e.wrapAll(op.getStageSizes(number)),
                       numSegments, numEntries});
  Vals ofWriter = shape;
  if (attr.getKind() == StageKind::Segment)
    ofWriter.front() = e.shapeOf(init).front();
  std::optional<Access> destination;
  if (init)
    destination.emplace(e, init, e.getMultiDimIdentityMap(attr.getWriterRank()),
                        ofWriter);

  KernelBody writer = getStageWriter(op, number);
  ElementType element(writer.getGiven().front().getType());
  bool isUsed = false, readsStages = false;
  op.walk([&](KernelStageOp use) {
    isUsed |= use.getStage() == number;
    readsStages |= use->getParentRegion()->getRegionNumber() / 2 == number;
  });
  unsigned rank = attr.getReaderRank();
  return {attr,
          shape,
          Axis(numEntries, 0),
          Axis(numSegments, rank),
          Axis(numEntries, rank + 1),
          getReader(e, getStageReader(op, number), shape),
          getEpilogue(e, writer, ofWriter),
          destination,
          ofWriter.front(),
          element,
          ElementType(writer.getYielded().front().getType()),
          Combiner(attr.getCombiner(), element),
          isUsed,
          readsStages};
}

SegmentsView SegmentsView::get(Emitter &e, SegmentsKernelOp op) {
  SegmentsView view;
  view.op = op;
  view.grouping = op.getGrouping();
  view.numEntries = e.wrap(op.getNumEntries());
  auto init = op.getInit().begin();
  for (unsigned number : llvm::seq(op.getStages().size()))
    view.stages.push_back(getStage(
        e, op, number, op.getStage(number).getStored() ? *init++ : Value()));
  if (!view.grouping)
    return view;
  view.numSegments = e.wrap(op.getCount());
  view.listSize =
      view.grouping == Grouping::Ids ? view.numEntries : view.numSegments + 1;
  view.list = getReader(e, getListReader(op), view.listSize);
  return view;
}

bool SegmentsView::skips() const {
  return grouping && SegmentsKernelOp(op).getOutOfBounds() == OutOfBounds::Skip;
}

Val SegmentsView::hasResults() const {
  Val any = numEntries.getEmitter().boolean(false);
  for (const Stage &stage : stages)
    if (stage.destination)
      any = any | (stage.numStored * stage.countFeatures() != 0);
  return any;
}

Val SegmentsView::getListed(Term position, Lanes lanes) const {
  return list->read(Axis(listSize, 0), position, lanes)
      .front()
      .to(listSize.getEmitter().getIndexType());
}

std::pair<Val, Val> SegmentsView::getRange(Val segment) const {
  Val begin = getListed(segment), end = getListed(segment + 1);
  if (!skips())
    return {begin, end};
  begin = clamp(begin, 0, numEntries);
  return {begin, clamp(end, begin, numEntries)};
}
