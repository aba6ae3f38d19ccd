//===- Access.cpp - An operand, seen from an iteration space --------------===//

#include "Access.h"

#include "Views.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::tk;

SmallVector<unsigned> tk::getDims(unsigned begin, unsigned end) {
  return llvm::to_vector(llvm::seq(begin, end));
}

//===----------------------------------------------------------------------===//
// Axis
//===----------------------------------------------------------------------===//

static SmallVector<Axis::Run>
findRuns(ArrayRef<Val> shape, ArrayRef<unsigned> dims, Axis::MergeTest merges) {
  SmallVector<Axis::Run> runs;
  for (unsigned dim : dims) {
    if (shape[dim].is(1))
      continue;
    if (!runs.empty() && merges(runs.back().dim, dim))
      runs.back() = {runs.back().size * shape[dim], dim};
    else
      runs.push_back({shape[dim], dim});
  }
  return runs;
}

Axis::Axis(Emitter &e, ArrayRef<Val> shape, ArrayRef<unsigned> dims,
           MergeTest merges)
    : Axis(e, findRuns(shape, dims, merges)) {}

Axis::Axis(Emitter &e, ArrayRef<Run> runs) : size(e.index(1)), runs(runs) {
  for (const Run &run : runs)
    size = size * run.size;
}

Axis Axis::getLinearTail() const {
  return {size.getEmitter(), getRuns().take_back()};
}

Axis Axis::withoutLinearTail() const {
  return {size.getEmitter(), getRuns().drop_back(runs.empty() ? 0 : 1)};
}

Axis Axis::followedBy(const Axis &inner) const {
  SmallVector<Run> all(runs);
  all.append(inner.runs);
  return {size.getEmitter(), all};
}

void Axis::split(Val steps, function_ref<void(unsigned, Val)> move) const {
  Vals sizes = llvm::map_to_vector<4>(runs, [](Run run) { return run.size; });
  for (auto [run, part] :
       llvm::zip_equal(runs, size.getEmitter().delinearize(steps, sizes)))
    move(run.dim, part);
}

//===----------------------------------------------------------------------===//
// Access
//===----------------------------------------------------------------------===//

/// Where the elements of an operand lie, by the operand's own dimensions.
struct Access::Layout {
  Layout(Emitter &e, ArrayRef<Val> shape)
      : offset(e.index(0)), extent(e.index(1)), sizes(shape),
        strides(shape.size()) {
    for (size_t dim = shape.size(); dim-- > 0;) {
      strides[dim] = extent;
      extent = extent * shape[dim];
    }
  }

  static Layout of(Emitter &e, Value memref, AffineMap map,
                   ArrayRef<Val> shape) {
    Vals sizes = e.shapeOf(memref);
    for (auto [size, result] : llvm::zip_equal(sizes, map.getResults()))
      if (auto dim = dyn_cast<AffineDimExpr>(result);
          dim && !size.getConstant())
        size = shape[dim.getPosition()];
    Layout layout(e, sizes);
    if (cast<MemRefType>(memref.getType()).getLayout().isIdentity())
      return layout;

    auto metadata = memref::ExtractStridedMetadataOp::create(e, memref);
    layout.offset = e.materialize(metadata.getConstifiedMixedOffset());
    if (isRowMajorView(memref)) {
      layout.extent = layout.offset + layout.extent;
      return layout;
    }
    layout.isRowMajor = false;
    layout.extent = layout.offset + 1;
    for (auto [size, stride, given] : llvm::zip_equal(
             sizes, layout.strides, metadata.getConstifiedMixedStrides())) {
      stride = e.materialize(given);
      layout.extent = layout.extent + max((size - 1) * stride, 0);
    }
    return layout;
  }

  Val offset, extent;
  Vals sizes, strides;
  bool isRowMajor = true;
};

bool Access::supports(AffineMap map) {
  return llvm::all_of(map.getResults(),
                      llvm::IsaPred<AffineDimExpr, AffineConstantExpr>);
}

Access::Access(const Layout &layout, const Buffer &buffer, AffineMap map,
               ArrayRef<Val> shape)
    : buffer(buffer), offset(layout.offset), sizes(shape),
      strides(shape.size(), buffer.getEmitter().index(0)),
      encloses(shape.size()) {
  bool knowsNesting = layout.isRowMajor &&
                      map.isProjectedPermutation(/*allowZeroInResults=*/true);
  std::optional<unsigned> previous;
  for (auto [result, size, stride] :
       llvm::zip_equal(map.getResults(), layout.sizes, layout.strides)) {
    if (auto constant = dyn_cast<AffineConstantExpr>(result)) {
      offset = offset + stride * constant.getValue();
      if (!size.is(1))
        previous.reset();
      continue;
    }
    unsigned dim = cast<AffineDimExpr>(result).getPosition();
    strides[dim] = strides[dim] + stride;
    if (size.is(1))
      continue;
    if (knowsNesting && previous)
      encloses[*previous] = dim;
    previous = dim;
  }
}

Access::Access(const Layout &layout, Value memref, AffineMap map,
               ArrayRef<Val> shape)
    : Access(layout, Buffer::underlying(memref, layout.extent), map, shape) {}

Access::Access(Emitter &e, Value memref, AffineMap map, ArrayRef<Val> shape)
    : Access(Layout::of(e, memref, map, shape), memref, map, shape) {}

Access::Access(Emitter &e, Value memref)
    : Access(e, memref,
             e.getMultiDimIdentityMap(
                 cast<MemRefType>(memref.getType()).getRank()),
             e.shapeOf(memref)) {}

Access::Access(const Buffer &buffer, ArrayRef<Val> shape)
    : Access(Layout(buffer.getEmitter(), shape), buffer,
             buffer.getEmitter().getMultiDimIdentityMap(shape.size()), shape) {}

Access::Access(const Buffer &buffer, Val offset, ArrayRef<Val> given,
               AffineMap map, ArrayRef<Val> shape)
    : buffer(buffer), offset(offset), sizes(shape),
      strides(shape.size(), buffer.getEmitter().index(0)),
      encloses(shape.size()) {
  for (auto [result, stride] : llvm::zip_equal(map.getResults(), given))
    if (auto dim = dyn_cast<AffineDimExpr>(result))
      strides[dim.getPosition()] = stride;
    else
      this->offset =
          this->offset + stride * cast<AffineConstantExpr>(result).getValue();
}

Val Access::getStride(const Axis &axis) const {
  assert(axis.isLinear() && "only a linear axis has a stride");
  return axis.getRuns().empty() ? buffer.getEmitter().index(1)
                                : strides[axis.getRuns().front().dim];
}

bool Access::merges(unsigned outer, unsigned inner) const {
  if (encloses[outer] == inner)
    return true;
  std::optional<int64_t> outerStride = strides[outer].getConstant();
  std::optional<int64_t> innerStride = strides[inner].getConstant();
  if (!outerStride || !innerStride)
    return false;
  if (*innerStride == 0)
    return *outerStride == 0;
  return *outerStride % *innerStride == 0 &&
         sizes[inner].is(*outerStride / *innerStride);
}

Access Access::at(const Axis &axis, Term steps) const {
  Access moved = *this;
  axis.split(buffer.getEmitter().index(steps), [&](unsigned dim, Val part) {
    moved.offset = moved.offset + part * strides[dim];
  });
  return moved;
}

Access Access::aligned() const {
  Access result = *this;
  result.buffer = buffer.aligned();
  return result;
}

Access Access::streaming(int64_t bytes) const {
  Access result = *this;
  result.buffer = buffer.streaming(bytes);
  return result;
}

Vals Access::load(const Axis &axis, Term steps, Lanes lanes) const {
  return buffer.load(at(axis, steps).offset, lanes, getStride(axis));
}

void Access::store(ArrayRef<Val> parts, const Axis &axis, Term steps,
                   Lanes lanes) const {
  buffer.store(parts, at(axis, steps).offset, lanes, getStride(axis));
}
