//===- Globals.cpp - Constants as plain bytes -----------------------------===//

#include "Globals.h"

using namespace mlir;

/// The elements as they lie in memory; of a splat, only the first. They are
/// copied to `room` only if they must change.
static StringRef getStoredBytes(DenseElementsAttr elements, std::string &room) {
  if (!elements.getElementType().isInteger(1))
    return {elements.getRawData().data(), elements.getRawData().size()};
  // The attribute packs these into bits.
  auto values = elements.getValues<bool>();
  return room.assign(values.begin(),
                     elements.isSplat() ? values.begin() + 1 : values.end());
}

void tk::storeAsBytes(LLVM::GlobalOp global) {
  auto elements =
      dyn_cast_if_present<DenseElementsAttr>(global.getValueOrNull());
  if (!elements || elements.empty() ||
      !isa<LLVM::LLVMArrayType>(global.getType()))
    return;
  std::string room;
  StringRef stored = getStoredBytes(elements, room);
  int64_t copies = elements.isSplat() ? elements.size() : 1;
  uint64_t bytes = stored.size() * copies;

  Builder builder(global);
  global.setGlobalType(LLVM::LLVMArrayType::get(builder.getI8Type(), bytes));
  global.setAlignment(
      std::max(global.getAlignment().value_or(1), bytes / elements.size()));
  if (stored.find_first_not_of('\0') == StringRef::npos)
    return global.setValueAttr(builder.getAttr<LLVM::ZeroAttr>());
  if (copies == 1)
    return global.setValueAttr(builder.getStringAttr(stored));
  std::string all;
  all.reserve(bytes);
  while (all.size() < bytes)
    all += stored;
  global.setValueAttr(builder.getStringAttr(all));
}
