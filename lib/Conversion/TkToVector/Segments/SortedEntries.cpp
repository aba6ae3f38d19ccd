//===- SortedEntries.cpp - Entries in the order of their ids --------------===//

#include "SortedEntries.h"

#include "Dialect/Tk/IR/StageBodies.h"

using namespace mlir;
using namespace mlir::tk;

/// Each list is one more stream of scattered stores.
static constexpr size_t kMaxLists = 3;

static bool isListOfEntries(BodyInput input) {
  return input.map.isFunctionOfDim(0) &&
         llvm::none_of(
             llvm::seq(1U, input.map.getNumDims()),
             [&](unsigned dim) { return input.map.isFunctionOfDim(dim); });
}

/// Whether `stage` needs to know which entry stands at a place.
static bool needsNumbers(const Stage &stage) {
  auto moves = [&](const Access &access) {
    return !access.getStride(stage.entries).is(0);
  };
  auto needs = [&](const Reader &body) {
    return body.usesPosition(0) || llvm::any_of(body.getInputs(), moves) ||
           llvm::any_of(body.getTables(), [&](const Table &table) {
             return moves(table.getAccess());
           });
  };
  return needs(stage.reader) ||
         (!stage.is(StageKind::Segment) &&
          (stage.destination || (stage.epilogue && needs(*stage.epilogue))));
}

SortedEntries::SortedEntries(SegmentsView &view)
    : e(view.numEntries.getEmitter()),
      sort(
          view.numSegments, view.numEntries,
          [&view](Term entry, Lanes lanes) {
            return view.getListed(entry, lanes);
          },
          /*isWorthTesting=*/e.boolean(true)),
      numMoved(select(sort.wasSorted(), 0, view.numEntries)) {
  SegmentsView given = view;
  takeLists(view, &Stage::places);
  if (llvm::any_of(view.stages, needsNumbers)) {
    bool areShort = (view.numEntries <= llvm::maxIntN(32)).is(true);
    numbers = Buffer::onHeap(areShort ? Type(e.getI32Type()) : e.getIndexType(),
                             numMoved);
  } else {
    // To all stages, the entries might as well have come in order.
    view = given;
    takeLists(view, &Stage::entries);
  }
  sortEntries(view);
}

void SortedEntries::free() const {
  for (const List &list : lists)
    list.sorted.free();
  if (numbers)
    numbers->free();
  sort.free();
}

void SortedEntries::takeLists(SegmentsView &view, Axis Stage::*along) {
  for (unsigned number : llvm::seq(view.stages.size())) {
    Stage &stage = view.stages[number];
    SmallVector<BodyInput> inputs = getStageReader(view.op, number).getInputs();
    llvm::erase_if(inputs, [](BodyInput input) {
      return !isa<MemRefType>(input.value.getType());
    });
    BodyInput *input = inputs.begin();
    stage.reader = stage.reader.withInputs([&](const Access &given) {
      return takeList(stage, stage.*along, *input++, given);
    });
  }
}

Access SortedEntries::takeList(const Stage &stage, const Axis &along,
                               BodyInput input, const Access &given) {
  auto *list = llvm::find_if(lists, [&](const List &list) {
    return list.input.value == input.value &&
           list.input.map.getResults() == input.map.getResults();
  });
  if (list == lists.end()) {
    if (!isListOfEntries(input) || lists.size() == kMaxLists)
      return given;
    list = &lists.emplace_back(List{
        input, given, Buffer::onHeap(given.getElement().getType(), numMoved)});
  }
  Val wasSorted = sort.wasSorted();
  return {Buffer::select(wasSorted, given.getBuffer(), list->sorted),
          select(wasSorted, given.getOffset(), 0),
          select(wasSorted, given.getStride(stage.entries), 1),
          AffineMap::get(stage.shape.size(), 0,
                         e.getAffineDimExpr(along.getRuns().front().dim)),
          stage.shape};
}

void SortedEntries::sortEntries(const SegmentsView &view) {
  auto move = [&](Val entry, Val place) {
    for (const List &list : lists)
      list.sorted.store(
          list.given.at(view.stages.front().entries, entry).load(), place);
    if (numbers)
      numbers->set(place, entry);
  };
  auto visitShare = [&](Val share, Val numShares, SegmentSort::Visitor visit) {
    auto [begin, end] = getEvenShare(view.numEntries, share, numShares);
    e.loop(begin, end, 1, [&](Val entry) {
      Val id = view.getListed(entry);
      e.when(unsignedLess(id, view.numSegments) | !view.skips(),
             [&] { visit(entry, id, [&](Val place) { move(entry, place); }); });
    });
  };
  SmallVector<Buffer, 4> moved;
  for (const List &list : lists)
    moved.push_back(list.sorted);
  if (numbers)
    moved.push_back(*numbers);
  segments = sort.sort(visitShare, moved);
}

EntryOrder SortedEntries::getOrder() const {
  if (!numbers)
    return {segments.getRange, nullptr};
  return {
      segments.getRange, [this](Val place) {
        return e.choose(
            sort.wasSorted(), [&] { return Vals{place}; },
            [&] { return Vals{numbers->get(place).to(e.getIndexType())}; })[0];
      }};
}
