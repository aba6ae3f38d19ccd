//===- Reader.h - Where a schedule's elements come from and go --*- C++ -*-===//
//
// Schedules get elements from a reader and hand results to a writer. Widening,
// rounding, conjugation and all fused elementwise work happen in here. A tuple
// of elements travels as the parts of one after those of another.
//
//===----------------------------------------------------------------------===//

#ifndef TK_LIB_KERNEL_READER_H
#define TK_LIB_KERNEL_READER_H

#include "Table.h"

namespace mlir::tk {

struct Environment;

/// A place in an iteration space, and a body that computes the element there.
class Reader {
public:
  /// The origin of a space of `shape`. The last arguments of `body` are the
  /// elements of `inputs`, which are memrefs seen through `maps`, or scalars.
  Reader(Emitter &e, Block &body, ValueRange inputs, ArrayRef<AffineMap> maps,
         ArrayRef<Val> shape);
  /// Reads memory as it is.
  explicit Reader(ArrayRef<Access> sources);
  /// Reads the elements of `inputs` as they are.
  Reader(Emitter &e, ValueRange inputs, ArrayRef<AffineMap> maps,
         ArrayRef<Val> shape);

  /// The types of the elements that `read` gives.
  ArrayRef<Type> getTypes() const { return types; }
  /// The one of them with the widest parts, of which a vector holds fewest.
  ElementType getElement() const;
  /// The `Axis::MergeTest` of all inputs together.
  bool merges(unsigned outer, unsigned inner) const;
  /// The memory that the body reads, apart from what it looks up.
  ArrayRef<Access> getInputs() const { return inputs; }
  ArrayRef<Table> getTables() const { return tables; }
  /// Whether the body computes on its position along `dim`.
  bool usesPosition(unsigned dim) const {
    return body && !position[dim].isNull();
  }
  /// Whether the lookup of `table`, or any lookup, may choose differently from
  /// step to step of the linear `axis`.
  bool choosesAlong(const Axis &axis, const Table &table) const;
  bool choosesAlong(const Axis &axis) const;
  /// Whether elements are those of the only input, unchanged.
  bool isPlain() const;

  Reader at(const Axis &axis, Term steps) const;
  /// Loads now what stays the same along the linear `axis`, such as the index
  /// of a row: LLVM moves no load past a store. The result may move only along
  /// `axis`, and this must stand at an element that there is.
  Reader along(const Axis &axis) const;
  /// Stands at `index` along `dim`, which no input has. It may be a vector.
  Reader withPosition(unsigned dim, Val index) const;
  /// Replaces each input by what `change` makes of it.
  Reader withInputs(function_ref<Access(const Access &)> change) const;
  /// The same for the tables.
  Reader withTables(function_ref<Access(const Table &)> change) const;
  /// Says where each tk.kernel.stage of the body finds its elements.
  Reader withStages(function_ref<Access(KernelStageOp)> find) const;
  /// Replaces each input by its parts, which the caller has loaded.
  Reader withLoaded(ArrayRef<Vals> elements) const;

  Vals read() const;
  /// The lanes run along the linear `axis`, from `steps` away.
  Vals read(const Axis &axis, Term steps, Lanes lanes) const;
  /// Like `read`, but keeps the elements apart, and passes `leading` to the
  /// body as its first arguments.
  SmallVector<Vals> evaluate(ArrayRef<Vals> leading, const Axis &axis,
                             Term steps, Lanes lanes) const;
  TypeRange getLeadingTypes() const;
  void prefetch() const;
  /// See `Table::prefetch`. This reads the indices, so it must stand at an
  /// element that there is.
  void prefetchLookups(Term maxBytes, int64_t cachedBytes) const;

  /// For a body of checks: in which lanes all of them hold.
  Val passes(const Axis &axis, Term steps, Lanes lanes) const;
  Val passes() const;
  /// Builds those checks.
  void check() const;

private:
  /// `environment` may leave `getIndex` out, and `load` too.
  SmallVector<Vals> run(ArrayRef<Vals> leading, const Axis &axis, Lanes lanes,
                        Environment environment) const;
  /// Runs the body at this element, only for what `load` does with the lookups.
  void visitLookups(function_ref<Vals(Operation *, ArrayRef<Val>)> load) const;
  const Table &getTable(Operation *op) const;
  /// The values of the body that may change along the linear `axis`.
  DenseSet<Value> findVarying(const Axis &axis) const;

  Emitter *emitter;
  Block *body = nullptr;
  SmallVector<Access, 2> inputs;
  SmallVector<Table, 0> tables;
  /// One for each operand: a scalar's parts, or nothing for the next input.
  SmallVector<Vals> scalars;
  SmallVector<Type> types;
  /// By dimension; null where the body does not ask for it.
  Vals position;
};

/// A place in the results, and what happens to an element on its way there.
class Writer {
public:
  /// The body of `epilogue` takes what is written as its first arguments, and
  /// yields an element for each destination.
  Writer(ArrayRef<Access> destinations, std::optional<Reader> epilogue = {})
      : destinations(destinations), epilogue(std::move(epilogue)) {}

  ArrayRef<Access> getDestinations() const { return destinations; }
  const Access &getDestination() const {
    return llvm::getSingleElement(destinations);
  }
  const std::optional<Reader> &getEpilogue() const { return epilogue; }
  /// Whether elements are stored as they come.
  bool isPlain() const { return !epilogue; }
  bool merges(unsigned outer, unsigned inner) const;

  Writer at(const Axis &axis, Term steps) const;
  /// See `Reader::along`.
  Writer along(const Axis &axis) const;
  /// See `Buffer::aligned` and `Buffer::streaming`.
  Writer aligned() const;
  Writer streaming(int64_t bytes) const;

  void write(ArrayRef<Val> parts) const;
  void write(ArrayRef<Val> parts, const Axis &axis, Term steps,
             Lanes lanes) const;
  void prefetch() const;

private:
  Writer withDestinations(function_ref<Access(const Access &)> change) const;

  SmallVector<Access, 1> destinations;
  std::optional<Reader> epilogue;
};

} // namespace mlir::tk

#endif // TK_LIB_KERNEL_READER_H
