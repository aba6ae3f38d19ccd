//===- Reader.cpp - Where a schedule's elements come from and go ----------===//

#include "tk/Conversion/Common/Reader.h"

#include "tk/Conversion/Common/Lanewise.h"

using namespace mlir;
using namespace mlir::tk;

/// An axis without dimensions, for a single element.
static Axis getPoint(Emitter &e) { return {e, {}, {}, nullptr}; }

//===----------------------------------------------------------------------===//
// Reader
//===----------------------------------------------------------------------===//

Reader::Reader(Emitter &e, Block &body, ValueRange operands,
               ArrayRef<AffineMap> maps, ArrayRef<Val> shape)
    : emitter(&e), body(&body), position(shape.size()) {
  for (auto [operand, map] : llvm::zip_equal(operands, maps)) {
    Vals &scalar = scalars.emplace_back();
    if (isa<MemRefType>(operand.getType()))
      inputs.emplace_back(e, operand, map, shape);
    else
      scalar = ElementType(operand.getType()).unpack(e.wrap(operand));
  }
  for (Operation &op : body)
    if (std::optional<unsigned> dim = getIndexedDim(op))
      position[*dim] = e.index(0);
}

Reader::Reader(const Access &source)
    : emitter(&source.getBuffer().getEmitter()), inputs({source}) {}

ElementType Reader::getElement() const {
  return body ? ElementType(body->getTerminator()->getOperand(0).getType())
              : inputs.front().getElement();
}

bool Reader::isPlain() const {
  return !body ||
         (inputs.size() == 1 && body->getNumArguments() == 1 &&
          body->getTerminator()->getOperand(0) == body->getArgument(0));
}

bool Reader::merges(unsigned outer, unsigned inner) const {
  if (body && !(position[outer].isNull() && position[inner].isNull()))
    return false;
  return llvm::all_of(
      inputs, [&](const Access &input) { return input.merges(outer, inner); });
}

Reader Reader::withInputs(function_ref<Access(const Access &)> change) const {
  Reader changed = *this;
  for (Access &input : changed.inputs)
    input = change(input);
  return changed;
}

Reader Reader::at(const Axis &axis, Term steps) const {
  Reader moved =
      withInputs([&](const Access &input) { return input.at(axis, steps); });
  if (llvm::any_of(position, [](Val index) { return !index.isNull(); }))
    axis.split(emitter->index(steps), [&](unsigned dim, Val part) {
      if (!position[dim].isNull())
        moved.position[dim] = position[dim] + part;
    });
  return moved;
}

Vals Reader::read() const { return read(getPoint(*emitter), 0, Lanes()); }

Vals Reader::read(const Axis &axis, Term steps, Lanes lanes) const {
  return body ? evaluate({}, axis, steps, lanes).front()
              : inputs.front().load(axis, steps, lanes);
}

SmallVector<Vals> Reader::evaluate(ArrayRef<Vals> leading, const Axis &axis,
                                   Term steps, Lanes lanes) const {
  Emitter &e = *emitter;
  Reader here = at(axis, steps);
  SmallVector<Vals> arguments(leading);
  const Access *input = here.inputs.begin();
  for (const Vals &scalar : scalars) {
    bool isUsed = !body->getArgument(arguments.size()).use_empty();
    Vals &parts = arguments.emplace_back(scalar);
    if (!scalar.empty())
      continue;
    // Work on a broadcast input stays scalar for as long as it can.
    if (isUsed)
      parts =
          input->load(axis, 0, input->getStride(axis).is(0) ? Lanes() : lanes);
    ++input;
  }
  return emitLanewise(e, *body, arguments, lanes, [&](unsigned dim) {
    bool varies = !axis.getRuns().empty() && axis.getRuns().front().dim == dim;
    return varies
               ? here.position[dim] + e.iota(e.getIndexType(), lanes.getWidth())
               : here.position[dim];
  });
}

void Reader::prefetch() const {
  for (const Access &input : inputs)
    input.prefetch();
}

//===----------------------------------------------------------------------===//
// Writer
//===----------------------------------------------------------------------===//

bool Writer::merges(unsigned outer, unsigned inner) const {
  return destination.merges(outer, inner) &&
         (!epilogue || epilogue->merges(outer, inner));
}

Writer Writer::at(const Axis &axis, Term steps) const {
  Writer moved(destination.at(axis, steps));
  if (epilogue)
    moved.epilogue = epilogue->at(axis, steps);
  return moved;
}

void Writer::write(ArrayRef<Val> parts) const {
  write(parts, getPoint(parts.front().getEmitter()), 0, Lanes());
}

void Writer::write(ArrayRef<Val> parts, const Axis &axis, Term steps,
                   Lanes lanes) const {
  Vals element(parts);
  if (epilogue)
    element = epilogue->evaluate(element, axis, steps, lanes).front();
  destination.store(element, axis, steps, lanes);
}
