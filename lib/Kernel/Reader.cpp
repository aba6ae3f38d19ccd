//===- Reader.cpp - Where a schedule's elements come from and go ----------===//

#include "Reader.h"

#include "Dialect/Tk/IR/EmitCheck.h"
#include "Lanewise.h"

using namespace mlir;
using namespace mlir::tk;

/// An axis without dimensions, for a single element.
static Axis getPoint(Emitter &e) { return {e, {}, {}, nullptr}; }

//===----------------------------------------------------------------------===//
// Reader
//===----------------------------------------------------------------------===//

Reader::Reader(Emitter &e, ValueRange operands, ArrayRef<AffineMap> maps,
               ArrayRef<Val> shape)
    : emitter(&e) {
  for (auto [operand, map] : llvm::zip_equal(operands, maps)) {
    ElementType element = ElementType::of(operand);
    types.push_back(element.getType());
    Vals &scalar = scalars.emplace_back();
    if (isa<MemRefType>(operand.getType()))
      inputs.emplace_back(e, operand, map, shape);
    else
      scalar = element.unpack(e.wrap(operand));
  }
}

Reader::Reader(Emitter &e, Block &body, ValueRange operands,
               ArrayRef<AffineMap> maps, ArrayRef<Val> shape)
    : Reader(e, operands, maps, shape) {
  this->body = &body;
  types = llvm::to_vector(body.getTerminator()->getOperandTypes());
  position.resize(shape.size());
  for (Operation &op : body) {
    if (auto lookup = dyn_cast<KernelLookupOp>(op))
      tables.emplace_back(e, lookup, shape);
    if (std::optional<unsigned> dim = getIndexedDim(op);
        dim && !llvm::all_of(op.getUses(), Table::walksWith))
      position[*dim] = e.index(0);
  }
}

static SmallVector<Type> getElementTypes(ArrayRef<Access> accesses) {
  return llvm::map_to_vector(accesses, [](const Access &access) {
    return access.getElement().getType();
  });
}

Reader::Reader(ArrayRef<Access> sources)
    : emitter(&sources.front().getBuffer().getEmitter()), inputs(sources),
      scalars(sources.size()), types(getElementTypes(sources)) {}

ElementType Reader::getElement() const {
  return ElementType(*llvm::max_element(types, [](Type a, Type b) {
    return getByteWidth(ElementType(a).getComputeType()) <
           getByteWidth(ElementType(b).getComputeType());
  }));
}

TypeRange Reader::getLeadingTypes() const {
  return ValueRange(body->getArguments().drop_back(scalars.size()));
}

bool Reader::isPlain() const {
  return !body || (inputs.size() == 1 && body->getNumArguments() == 1 &&
                   llvm::equal(body->getTerminator()->getOperands(),
                               body->getArguments()));
}

bool Reader::merges(unsigned outer, unsigned inner) const {
  auto merges = [&](const Access &access) {
    return access.merges(outer, inner);
  };
  return !usesPosition(outer) && !usesPosition(inner) &&
         llvm::all_of(inputs, merges) &&
         llvm::all_of(tables, [&](const Table &table) {
           return merges(table.getAccess());
         });
}

DenseSet<Value> Reader::findVarying(const Axis &axis) const {
  DenseSet<Value> varying;
  auto moves = [&](const Access &access) {
    return !access.getStride(axis).is(0);
  };
  Block::BlockArgListType arguments = body->getArguments();
  varying.insert_range(arguments.drop_back(scalars.size()));
  const Access *input = inputs.begin();
  for (auto [argument, scalar] :
       llvm::zip_equal(arguments.take_back(scalars.size()), scalars))
    if (scalar.empty() ? moves(*input++) : scalar.front().isVector())
      varying.insert(argument);

  for (Operation &op : *body) {
    bool varies = llvm::any_of(op.getOperands(), [&](Value operand) {
      return varying.contains(operand);
    });
    if (std::optional<unsigned> dim = getIndexedDim(op))
      varies = !axis.getRuns().empty() && axis.getRuns().front().dim == *dim &&
               !llvm::all_of(op.getUses(), Table::walksWith);
    else if (isa<KernelLookupOp, KernelStageOp>(op))
      varies |= moves(getTable(&op).getAccess());
    if (varies)
      varying.insert_range(op.getResults());
  }
  return varying;
}

bool Reader::choosesAlong(const Axis &axis, const Table &table) const {
  DenseSet<Value> varying = findVarying(axis);
  return llvm::any_of(table.getOp()->getOpOperands(), [&](OpOperand &operand) {
    return varying.contains(operand.get()) && !Table::walksWith(operand);
  });
}

bool Reader::choosesAlong(const Axis &axis) const {
  return llvm::any_of(
      tables, [&](const Table &table) { return choosesAlong(axis, table); });
}

Reader Reader::along(const Axis &axis) const {
  if (!body)
    return *this;
  DenseSet<Value> varying = findVarying(axis);
  Reader settled = *this;
  settled.inputs.clear();
  const Access *input = inputs.begin();
  for (auto [argument, scalar] : llvm::zip_equal(
           body->getArguments().take_back(scalars.size()), settled.scalars)) {
    if (!scalar.empty())
      continue;
    if (varying.contains(argument) || argument.use_empty())
      settled.inputs.push_back(*input);
    else
      scalar = input->load();
    ++input;
  }

  SmallVector<Table, 0> loaded = tables;
  settled.visitLookups([&](Operation *op, ArrayRef<Val> operands) {
    const Table &table = getTable(op);
    Vals parts = table.load(operands, getPoint(*emitter), Lanes());
    if (!varying.contains(op->getResult(0)))
      loaded[&table - tables.begin()] = table.withLoaded(parts);
    return parts;
  });
  settled.tables = std::move(loaded);
  return settled;
}

Reader Reader::withPosition(unsigned dim, Val index) const {
  Reader moved = *this;
  if (usesPosition(dim))
    moved.position[dim] = index;
  return moved;
}

Reader Reader::withInputs(function_ref<Access(const Access &)> change) const {
  Reader changed = *this;
  for (Access &input : changed.inputs)
    input = change(input);
  return changed;
}

Reader Reader::withTables(function_ref<Access(const Table &)> change) const {
  Reader changed = *this;
  for (Table &table : changed.tables)
    table = table.withAccess(change(table));
  return changed;
}

Reader Reader::withStages(function_ref<Access(KernelStageOp)> find) const {
  Reader bound = *this;
  for (KernelStageOp op : body->getOps<KernelStageOp>())
    bound.tables.emplace_back(op, find(op));
  return bound;
}

Reader Reader::withLoaded(ArrayRef<Vals> elements) const {
  Reader loaded = *this;
  loaded.inputs.clear();
  for (Vals &scalar : loaded.scalars)
    if (scalar.empty())
      scalar = elements.consume_front();
  return loaded;
}

Reader Reader::at(const Axis &axis, Term steps) const {
  Reader moved =
      withInputs([&](const Access &input) { return input.at(axis, steps); });
  for (Table &table : moved.tables)
    table = table.withAccess(table.getAccess().at(axis, steps));
  if (llvm::any_of(position, [](Val index) { return !index.isNull(); }))
    axis.split(emitter->index(steps), [&](unsigned dim, Val part) {
      if (!position[dim].isNull())
        moved.position[dim] = position[dim] + part;
    });
  return moved;
}

Vals Reader::read() const { return read(getPoint(*emitter), 0, Lanes()); }

Vals Reader::read(const Axis &axis, Term steps, Lanes lanes) const {
  return splatParts(joinParts(evaluate({}, axis, steps, lanes)),
                    lanes.getWidth());
}

SmallVector<Vals> Reader::evaluate(ArrayRef<Vals> leading, const Axis &axis,
                                   Term steps, Lanes lanes) const {
  return at(axis, steps).run(leading, axis, lanes, {});
}

const Table &Reader::getTable(Operation *op) const {
  return *llvm::find_if(
      tables, [&](const Table &table) { return table.getOp() == op; });
}

SmallVector<Vals> Reader::run(ArrayRef<Vals> leading, const Axis &axis,
                              Lanes lanes, Environment environment) const {
  Emitter &e = *emitter;
  SmallVector<Vals> arguments(leading);
  const Access *input = inputs.begin();
  for (const Vals &scalar : scalars) {
    bool isUsed = !body || !body->getArgument(arguments.size()).use_empty();
    Vals &parts = arguments.emplace_back(scalar);
    if (!scalar.empty())
      continue;
    // Work on a broadcast input stays scalar for as long as it can.
    if (isUsed)
      parts =
          input->load(axis, 0, input->getStride(axis).is(0) ? Lanes() : lanes);
    ++input;
  }
  if (!body)
    return arguments;
  auto getIndex = [&](unsigned dim) {
    // Tables have walked by themselves.
    if (!usesPosition(dim))
      return e.index(0);
    bool varies = !axis.getRuns().empty() && axis.getRuns().front().dim == dim;
    return varies ? position[dim] + e.iota(e.getIndexType(), lanes.getWidth())
                  : position[dim];
  };
  auto load = [&](Operation *op, ArrayRef<Val> operands) {
    return getTable(op).load(operands, axis, lanes);
  };
  environment.getIndex = getIndex;
  if (!environment.load)
    environment.load = load;
  return emitLanewise(e, *body, arguments, lanes, environment);
}

// All else that this builds is dead code. No index depends on what a writer is
// given, or on an output.
void Reader::visitLookups(
    function_ref<Vals(Operation *, ArrayRef<Val>)> load) const {
  if (tables.empty())
    return;
  auto zeros = llvm::map_to_vector(getLeadingTypes(), [&](Type type) {
    return ElementType(type).getZero(*emitter);
  });
  auto ignore = [](CheckOp, Val, ArrayRef<Val>) {};
  run(zeros, getPoint(*emitter), Lanes(), {nullptr, load, ignore});
}

void Reader::prefetchLookups(Term maxBytes, int64_t cachedBytes) const {
  visitLookups([&](Operation *op, ArrayRef<Val> operands) {
    getTable(op).prefetch(operands, maxBytes, cachedBytes);
    return getTable(op).load(operands, getPoint(*emitter), Lanes());
  });
}

Val Reader::passes(const Axis &axis, Term steps, Lanes lanes) const {
  Val all = emitter->boolean(true);
  auto require = [&](CheckOp, Val condition, ArrayRef<Val>) {
    all = all & condition;
  };
  at(axis, steps).run({}, axis, lanes, {nullptr, nullptr, require});
  return all.splat(lanes.getWidth());
}

Val Reader::passes() const { return passes(getPoint(*emitter), 0, Lanes()); }

void Reader::check() const {
  auto build = [](CheckOp op, Val condition, ArrayRef<Val> values) {
    emitCheck(condition, op.getMessage(), values);
  };
  run({}, getPoint(*emitter), Lanes(), {nullptr, nullptr, build});
}

void Reader::prefetch() const {
  for (const Access &input : inputs)
    input.prefetch();
}

//===----------------------------------------------------------------------===//
// Writer
//===----------------------------------------------------------------------===//

bool Writer::merges(unsigned outer, unsigned inner) const {
  return Reader(destinations).merges(outer, inner) &&
         (!epilogue || epilogue->merges(outer, inner));
}

Writer
Writer::withDestinations(function_ref<Access(const Access &)> change) const {
  return {llvm::map_to_vector<1>(destinations, change), epilogue};
}

void Writer::prefetch() const {
  for (const Access &destination : destinations)
    destination.prefetch(/*forWriting=*/true);
}

Writer Writer::at(const Axis &axis, Term steps) const {
  Writer moved =
      withDestinations([&](const Access &to) { return to.at(axis, steps); });
  if (epilogue)
    moved.epilogue = epilogue->at(axis, steps);
  return moved;
}

Writer Writer::along(const Axis &axis) const {
  return epilogue ? Writer(destinations, epilogue->along(axis)) : *this;
}

Writer Writer::aligned() const {
  return withDestinations([](const Access &to) { return to.aligned(); });
}

Writer Writer::streaming(int64_t bytes) const {
  return withDestinations(
      [&](const Access &to) { return to.streaming(bytes); });
}

void Writer::write(ArrayRef<Val> parts) const {
  write(parts, getPoint(parts.front().getEmitter()), 0, Lanes());
}

void Writer::write(ArrayRef<Val> parts, const Axis &axis, Term steps,
                   Lanes lanes) const {
  SmallVector<Vals> elements =
      epilogue
          ? epilogue->evaluate(splitParts(parts, epilogue->getLeadingTypes()),
                               axis, steps, lanes)
          : splitParts(parts, getElementTypes(destinations));
  for (auto [destination, element] : llvm::zip_equal(destinations, elements))
    destination.store(element, axis, steps, lanes);
}
