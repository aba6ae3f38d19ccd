//===- Alignment.cpp - When a thread can move 16 bytes at once ------------===//

#include "Alignment.h"

#include "Device.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::device;

/// A table is aligned wherever a lookup goes if it is so after one step along
/// each axis that is chosen.
static void appendAccesses(SmallVectorImpl<Access> &accesses,
                           const Reader &reader) {
  llvm::append_range(accesses, reader.getInputs());
  for (const Table &table : reader.getTables()) {
    accesses.push_back(table.getAccess());
    for (const Axis &chosen : table.getChosenAxes())
      accesses.push_back(table.getAccess().at(chosen, 1));
  }
}

SmallVector<Access, 4> device::getAccesses(const Reader &reader,
                                           const Writer &writer) {
  SmallVector<Access, 4> accesses;
  appendAccesses(accesses, reader);
  llvm::append_range(accesses, writer.getDestinations());
  if (const std::optional<Reader> &epilogue = writer.getEpilogue())
    appendAccesses(accesses, *epilogue);
  return accesses;
}

/// Beside lookups, integers are taken for indices, of which a row has only one.
static int64_t getWidestBytes(const Reader &reader) {
  int64_t bytes = 1;
  for (const Access &input : reader.getInputs())
    if (reader.getTables().empty() ||
        !input.getElement().getType().isSignlessIntOrIndex())
      bytes = std::max(bytes, input.getElement().getBytes());
  for (const Table &table : reader.getTables())
    if (ElementType element = table.getAccess().getElement();
        !element.getType().isSignlessIntOrIndex())
      bytes = std::max(bytes, element.getBytes());
  return bytes;
}

int64_t device::getFullWidth(const Reader &reader, const Writer &writer) {
  int64_t bytes =
      std::max(reader.getElement().getBytes(), getWidestBytes(reader));
  for (const Access &destination : writer.getDestinations())
    bytes = std::max(bytes, destination.getElement().getBytes());
  if (const std::optional<Reader> &epilogue = writer.getEpilogue())
    bytes = std::max(bytes, getWidestBytes(*epilogue));
  return kChunkBytes / bytes;
}

Val device::areAligned(ArrayRef<Access> accesses, const Axis &axis,
                       int64_t width, ArrayRef<Axis> others) {
  Val aligned = axis.getSize().getEmitter().boolean(true);
  if (width == 1)
    return aligned;
  for (const Access &access : accesses) {
    if (!access.getStride(axis).is(1))
      continue;
    for (const Axis &other : others)
      for (const Axis::Run &run : other.getRuns())
        aligned =
            aligned & ((run.size == 1) |
                       (access.getStride({run.size, run.dim}) % width == 0));
    aligned = aligned &
              access.getBuffer().isAligned(
                  access.getOffset(), width * access.getElement().getBytes());
  }
  return aligned;
}

Reader device::assumeAligned(const Reader &reader, int64_t width) {
  if (width == 1)
    return reader;
  return reader.withInputs([](const Access &input) { return input.aligned(); })
      .withTables(
          [](const Table &table) { return table.getAccess().aligned(); });
}

Writer device::assumeAligned(const Writer &writer, int64_t width) {
  if (width == 1)
    return writer;
  std::optional<Reader> epilogue = writer.getEpilogue();
  if (epilogue)
    epilogue = assumeAligned(*epilogue, width);
  return {writer.aligned().getDestinations(), epilogue};
}

Vectors Vectors::get(const Reader &reader, const Writer &writer,
                     const Axis &axis, ArrayRef<Axis> others) {
  int64_t width = axis.isLinear() ? getFullWidth(reader, writer) : 1;
  return {width,
          (axis.getSize() % width == 0) &
              areAligned(getAccesses(reader, writer), axis, width, others)};
}

void Vectors::dispatch(function_ref<void(int64_t)> build) const {
  if (width == 1)
    return build(1);
  fit.getEmitter().when(fit, [&] { build(width); }, [&] { build(1); });
}
