//===- Attributes.cpp - StableHLO's ops without its library ---------------===//

#include "Attributes.h"

#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::hlo;

/// A list has at most two numbers for each dimension, but a splat may claim any
/// length.
static constexpr int64_t kLongestList = 1024;

StringRef hlo::getMnemonic(Operation *op) {
  StringRef name = op ? op->getName().getStringRef() : "";
  return name.consume_front("stablehlo.") ? name : "";
}

Operation *hlo::findProducer(Value value, StringRef mnemonic,
                             unsigned numOperands) {
  Operation *op = value.getDefiningOp();
  return getMnemonic(op) == mnemonic && op->getNumOperands() == numOperands &&
                 llvm::all_of(op->getOperandTypes(),
                              llvm::IsaPred<RankedTensorType>)
             ? op
             : nullptr;
}

Attribute hlo::findAttribute(Operation *op, StringRef name) {
  if (auto properties =
          dyn_cast_if_present<DictionaryAttr>(op->getPropertiesAsAttribute()))
    if (Attribute found = properties.get(name))
      return found;
  return op->getAttr(name);
}

std::optional<int64_t> hlo::parseInteger(Attribute attribute) {
  auto integer = dyn_cast_if_present<IntegerAttr>(attribute);
  if (!integer)
    return std::nullopt;
  if (integer.getType().isInteger(1))
    return integer.getValue().getBoolValue();
  return integer.getValue().trySExtValue();
}

std::optional<Integers> hlo::parseIntegers(Attribute attribute) {
  if (auto array = dyn_cast_if_present<DenseI64ArrayAttr>(attribute))
    return Integers(array.asArrayRef());
  auto dense = dyn_cast_if_present<DenseIntElementsAttr>(attribute);
  if (!dense || dense.size() > kLongestList)
    return std::nullopt;
  bool isUnsigned = dense.getElementType().isUnsignedInteger();
  return llvm::map_to_vector(dense, [&](const APInt &number) {
    return (isUnsigned ? number.zextOrTrunc(64) : number.sextOrTrunc(64))
        .getSExtValue();
  });
}

static std::string print(Attribute attribute) {
  std::string text;
  if (attribute)
    llvm::raw_string_ostream(text) << attribute;
  return text;
}

std::optional<std::string> hlo::parseKeyword(Attribute attribute) {
  std::string printed = print(attribute);
  StringRef text = printed;
  if (!text.consume_front("#stablehlo") || !text.consume_back(">"))
    return std::nullopt;
  text = text.rtrim();
  return text.substr(text.find_last_of(" <") + 1).str();
}

std::optional<llvm::StringMap<Integers>> hlo::parseFields(Attribute attribute,
                                                          StringRef mnemonic) {
  std::string printed = print(attribute);
  llvm::erase_if(printed, llvm::isSpace);
  StringRef text = printed;
  if (!text.consume_front(("#stablehlo." + mnemonic + "<").str()) ||
      !text.consume_back(">"))
    return std::nullopt;

  llvm::StringMap<Integers> fields;
  while (!text.empty()) {
    auto [name, rest] = text.split('=');
    bool isList = rest.consume_front("[");
    StringRef value;
    std::tie(value, text) = rest.split(isList ? ']' : ',');
    text.consume_front(",");
    auto [field, isNew] = fields.try_emplace(name);
    if (!isNew || (value.empty() && !isList))
      return std::nullopt;
    if (value.empty())
      continue;
    for (StringRef number : llvm::split(value, ','))
      if (number.getAsInteger(10, field->second.emplace_back()))
        return std::nullopt;
  }
  return fields;
}

DenseElementsAttr hlo::findConstant(Value tensor) {
  DenseElementsAttr elements;
  if (Operation *constant = findProducer(tensor, "constant", 0))
    elements = dyn_cast_if_present<DenseElementsAttr>(
        findAttribute(constant, "value"));
  else
    matchPattern(tensor, m_Constant(&elements));
  return elements && elements.getType() == tensor.getType() ? elements
                                                            : nullptr;
}

Attribute hlo::findSplat(Value tensor) {
  Type type = getElementTypeOrSelf(tensor);
  while (Operation *broadcast = findProducer(tensor, "broadcast_in_dim", 1))
    tensor = broadcast->getOperand(0);
  DenseElementsAttr elements = findConstant(tensor);
  return elements && elements.isSplat() && elements.getElementType() == type
             ? elements.getSplatValue<Attribute>()
             : nullptr;
}
