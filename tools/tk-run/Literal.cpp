//===- Literal.cpp - Tensors as MLIR literals -----------------------------===//

#include "Tensor.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Diagnostics.h"
#include "tk/Pipelines/Signature.h"
#include "llvm/ADT/StringExtras.h"

#include <charconv>
#include <cstring>

using namespace mlir;
using namespace mlir::tk;

/// The type of each part of a complex number; any other type itself.
static Type getPartType(Type type) {
  auto complex = dyn_cast<ComplexType>(type);
  return complex ? complex.getElementType() : type;
}

//===----------------------------------------------------------------------===//
// Parsing
//===----------------------------------------------------------------------===//

/// MLIR wants a point in every float, and has no words for inf and nan. This
/// respells each number before the type as its bits, rounded once.
static std::string respellFloats(StringRef text, FloatType type) {
  std::string result;
  while (!text.empty() && text.front() != ':') {
    StringRef word = text.take_while([](char c) {
      return llvm::isAlnum(c) || StringRef("+-.").contains(c);
    });
    if (word.empty())
      word = text.take_front();
    text = text.drop_front(word.size());
    APFloat value(type.getFloatSemantics());
    bool isNumber =
        !word.contains_insensitive("0x") &&
        !llvm::errorToBool(
            value.convertFromString(word, APFloat::rmNearestTiesToEven)
                .takeError());
    result += isNumber
                  ? "0x" + llvm::toString(value.bitcastToAPInt(), 16, false)
                  : word.str();
  }
  return result + text.str();
}

/// The length of the first list at each depth of `text`.
static SmallVector<int64_t> measureLists(StringRef text) {
  SmallVector<int64_t> sizes;
  size_t depth = 0, open = 0;
  for (auto [i, c] : llvm::enumerate(text)) {
    // `open` of the first lists have not ended yet.
    if (c == '[' && open == sizes.size()) {
      sizes.push_back(text.substr(i + 1).ltrim().starts_with("]") ? 0 : 1);
      ++open;
    }
    if (c == '[' || c == '(')
      ++depth;
    else if (depth > 0 && (c == ']' || c == ')'))
      open = std::min(open, --depth);
    else if (c == ',' && depth == open && open > 0)
      ++sizes[open - 1];
  }
  return sizes;
}

static llvm::Expected<DenseElementsAttr> parseElements(StringRef text,
                                                       Type type) {
  MLIRContext *context = type.getContext();
  std::string problem;
  ScopedDiagnosticHandler handler(context, [&](Diagnostic &diagnostic) {
    if (problem.empty())
      problem = diagnostic.str();
  });
  auto fail = [&](const Twine &reason) {
    return llvm::createStringError("invalid literal: " + reason);
  };

  if (measureLists(text).size() > TK_MAX_RANK)
    return fail("lists are nested too deeply; the largest rank is " +
                Twine(TK_MAX_RANK));
  auto [value, typeText] = text.trim().split(':');
  if (!typeText.empty())
    type = parseType(typeText.trim(), context);
  if (!type)
    return fail(problem);
  Type elementType =
      isa<ShapedType>(type) ? cast<ShapedType>(type).getElementType() : type;
  if (!getDataType(elementType))
    return fail("unsupported element type");
  // MLIR would take the parts for elements, or drop one.
  if (value.contains('(') && !isa<ComplexType>(elementType))
    return fail("a pair in parentheses is complex, but the type is not");
  if (auto tensor = dyn_cast<RankedTensorType>(type);
      tensor && !tensor.hasStaticShape()) {
    SmallVector<int64_t> sizes = measureLists(value);
    if (sizes.size() != tensor.getShape().size())
      return fail("expected lists in brackets, nested " +
                  Twine(tensor.getRank()) + " deep, or a type with sizes");
    type = tensor.clone(sizes);
  }

  std::string full;
  llvm::raw_string_ostream os(full);
  if (value.starts_with("dense"))
    os << value;
  else
    os << "dense<" << value << ">";
  os << " : " << (isa<ShapedType>(type) ? type : getBoundaryType(type));
  if (auto floatType = dyn_cast<FloatType>(getPartType(elementType)))
    full = respellFloats(full, floatType);
  if (auto elements =
          dyn_cast_if_present<DenseElementsAttr>(parseAttribute(full, context)))
    return elements;
  return fail(problem.empty() ? "expected dense<...> : tensor<...>" : problem);
}

llvm::Expected<Tensor> tk::parseLiteral(StringRef text, Type type) {
  llvm::Expected<DenseElementsAttr> elements = parseElements(text, type);
  if (!elements)
    return elements.takeError();
  llvm::Expected<Tensor> tensor = Tensor::allocate(
      *getDataType(elements->getElementType()), elements->getType().getShape());
  if (!tensor)
    return tensor;

  if (tensor->dtype.code == kDLBool) {
    llvm::copy(elements->getValues<bool>(), tensor->data());
    return tensor;
  }
  // A splat is stored once, and doubles until it fills the tensor.
  size_t filled = std::min(elements->getRawData().size(), tensor->size());
  std::copy_n(elements->getRawData().data(), filled, tensor->data());
  for (; filled < tensor->size(); filled *= 2)
    std::memcpy(tensor->data() + filled, tensor->data(),
                std::min(filled, tensor->size() - filled));
  return tensor;
}

//===----------------------------------------------------------------------===//
// Printing
//===----------------------------------------------------------------------===//

static void printFloat(raw_ostream &os, const APFloat &value) {
  if (value.isNaN()) {
    os << "nan";
    return;
  }
  char buffer[32];
  char *end =
      (&value.getSemantics() == &APFloat::IEEEdouble()
           ? std::to_chars(buffer, std::end(buffer), value.convertToDouble())
           : std::to_chars(buffer, std::end(buffer), value.convertToFloat()))
          .ptr;
  auto [digits, exponent] = StringRef(buffer, end - buffer).split('e');
  os << digits << (value.isInfinity() || digits.contains('.') ? "" : ".0");
  if (!exponent.empty())
    os << 'e' << exponent;
}

/// Prints the element at the front of `bytes`, and drops it.
static void printElement(raw_ostream &os, StringRef &bytes, Type type) {
  if (isa<ComplexType>(type)) {
    printElement(os << '(', bytes, getPartType(type));
    printElement(os << ", ", bytes, getPartType(type));
    os << ')';
    return;
  }
  DLDataType dtype = *getDataType(type);
  APInt bits(dtype.bits, 0);
  llvm::LoadIntFromMemory(bits, bytes.bytes_begin(), dtype.bits / 8);
  bytes = bytes.drop_front(dtype.bits / 8);
  if (auto floatType = dyn_cast<FloatType>(type))
    printFloat(os, APFloat(floatType.getFloatSemantics(), bits));
  else if (dtype.code == kDLBool)
    os << (bits.isZero() ? "false" : "true");
  else
    bits.print(os, /*isSigned=*/dtype.code == kDLInt);
}

static void printElements(raw_ostream &os, StringRef &bytes, Type type,
                          ArrayRef<int64_t> shape) {
  if (shape.empty())
    return printElement(os, bytes, type);
  os << '[';
  for (int64_t i = 0; i < shape.front(); ++i)
    printElements(os << (i ? ", " : ""), bytes, type, shape.drop_front());
  os << ']';
}

void tk::printLiteral(raw_ostream &os, const DLTensor &tensor, Type type) {
  StringRef bytes = getBytes(tensor);
  if (auto tensorType = dyn_cast<RankedTensorType>(type)) {
    os << "dense<";
    if (!bytes.empty())
      printElements(os, bytes, tensorType.getElementType(), getShape(tensor));
    os << "> : " << tensorType.clone(getShape(tensor));
  } else {
    printElement(os, bytes, type);
    os << " : " << type;
  }
}
