//===- Npy.cpp - NumPy's .npy files ---------------------------------------===//
//
// A file is a magic string, a version, the header's length, the header, and the
// elements. The header is a Python literal:
//
//   {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }
//
//===----------------------------------------------------------------------===//

#include "Tensor.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/Regex.h"

#include <cstring>

using namespace mlir;
using namespace mlir::tk;
using llvm::createStringError;

static constexpr StringLiteral kMagic = "\x93NUMPY";
/// All that version 1 can hold. NumPy itself stops at 10000.
static constexpr size_t kMaxHeaderBytes = 65535;

/// NumPy has no bf16: ml_dtypes saves it as two opaque bytes.
static constexpr std::pair<StringLiteral, DLDataType> kTypes[] = {
    {"b1", {kDLBool, 8, 1}},     {"i1", {kDLInt, 8, 1}},
    {"i2", {kDLInt, 16, 1}},     {"i4", {kDLInt, 32, 1}},
    {"i8", {kDLInt, 64, 1}},     {"u1", {kDLUInt, 8, 1}},
    {"u2", {kDLUInt, 16, 1}},    {"u4", {kDLUInt, 32, 1}},
    {"u8", {kDLUInt, 64, 1}},    {"f2", {kDLFloat, 16, 1}},
    {"f4", {kDLFloat, 32, 1}},   {"f8", {kDLFloat, 64, 1}},
    {"c8", {kDLComplex, 64, 1}}, {"c16", {kDLComplex, 128, 1}},
    {"V2", {kDLBfloat, 16, 1}},
};

namespace {
struct Header {
  DLDataType dtype;
  bool isBigEndian;
  bool isColumnMajor;
  SmallVector<int64_t> shape;
};
} // namespace

/// Takes the header's text off the front of `file`.
static llvm::Expected<StringRef> consumeHeader(StringRef &file) {
  if (file.empty())
    return createStringError("the file is empty");
  if (file.starts_with("PK"))
    return createStringError("this is a .npz archive; expected a .npy file");
  if (!file.consume_front(kMagic))
    return createStringError("this is not a .npy file");
  const char *truncated = "the file is truncated within its header";
  if (file.size() < 6)
    return createStringError(truncated);
  unsigned version = static_cast<uint8_t>(file[0]);
  if (version < 1 || version > 3)
    return createStringError("unsupported .npy version " + Twine(version));
  size_t length = version == 1
                      ? llvm::support::endian::read16le(file.data() + 2)
                      : llvm::support::endian::read32le(file.data() + 2);
  if (length > kMaxHeaderBytes)
    return createStringError("the header has " + Twine(length) +
                             " bytes; the limit is " + Twine(kMaxHeaderBytes));
  file = file.drop_front(version == 1 ? 4 : 6);
  if (file.size() < length)
    return createStringError(truncated);
  StringRef header = file.take_front(length);
  file = file.drop_front(length);
  return header;
}

/// What the group in `pattern` matches in the value of `key`.
static std::optional<StringRef> findValue(StringRef header, StringRef key,
                                          StringRef pattern) {
  SmallVector<StringRef> groups;
  llvm::Regex entry(("['\"]" + key + "['\"] *: *" + pattern).str());
  if (!entry.match(header, &groups))
    return std::nullopt;
  return groups[1];
}

static llvm::Expected<Header> parseHeader(StringRef text) {
  if (findValue(text, "descr", "(\\[)"))
    return createStringError("arrays of records are not supported");
  auto descr = findValue(text, "descr", "['\"]([^'\"]*)['\"]");
  auto order = findValue(text, "fortran_order", "(True|False)");
  auto shape = findValue(text, "shape", "\\(([^)]*)\\)");
  if (!descr || !order || !shape)
    return createStringError(
        "the header lacks a valid 'descr', 'fortran_order' or 'shape'");

  const auto *type = llvm::find_if(
      kTypes, [&](auto type) { return type.first == descr->ltrim("<>|="); });
  if (type == std::end(kTypes))
    return createStringError("unsupported element type '" + *descr + "'");
  Header header{type->second, descr->starts_with(">"), *order == "True", {}};

  for (StringRef rest = shape->trim(), size; !rest.empty();) {
    std::tie(size, rest) = rest.split(',');
    // Python 2 wrote 3L.
    if (size.trim().rtrim('L').getAsInteger(10, header.shape.emplace_back()) ||
        header.shape.back() < 0)
      return createStringError("the shape has an invalid size");
  }
  if (header.shape.size() > TK_MAX_RANK)
    return createStringError("the rank is " + Twine(header.shape.size()) +
                             "; the limit is " + Twine(TK_MAX_RANK));
  return header;
}

static void copyColumnMajor(StringRef from, Tensor &to) {
  size_t rank = to.shape.size(), elementBytes = to.dtype.bits / 8;
  SmallVector<size_t> strides = {elementBytes};
  for (int64_t size : to.shape)
    strides.push_back(strides.back() * size);

  SmallVector<int64_t> position(rank);
  size_t source = 0;
  for (size_t offset = 0; offset < to.size(); offset += elementBytes) {
    std::memcpy(to.data() + offset, from.begin() + source, elementBytes);
    for (size_t i = rank; i-- > 0;) {
      source += strides[i];
      if (++position[i] < to.shape[i])
        break;
      source -= strides[i + 1];
      position[i] = 0;
    }
  }
}

static void swapBytes(Tensor &tensor) {
  size_t width = tensor.dtype.bits / (tensor.dtype.code == kDLComplex ? 16 : 8);
  for (size_t offset = 0; offset < tensor.size(); offset += width)
    std::reverse(tensor.data() + offset, tensor.data() + offset + width);
}

static llvm::Expected<Tensor> parseNpy(StringRef file) {
  llvm::Expected<StringRef> text = consumeHeader(file);
  if (!text)
    return text.takeError();
  llvm::Expected<Header> header = parseHeader(*text);
  if (!header)
    return header.takeError();

  std::optional<int64_t> bytes = countBytes(header->dtype, header->shape);
  if (!bytes)
    return createStringError("the shape is too large");
  if (auto held = static_cast<int64_t>(file.size()); held != *bytes)
    return createStringError(Twine(held < *bytes
                                       ? "the file is truncated"
                                       : "the file holds more than one array") +
                             ": expected " + Twine(*bytes) +
                             " bytes of data, but found " + Twine(held));

  llvm::Expected<Tensor> tensor =
      Tensor::allocate(header->dtype, header->shape);
  if (!tensor)
    return tensor;
  if (header->isColumnMajor)
    copyColumnMajor(file, *tensor);
  else
    llvm::copy(file, tensor->data());
  if (header->isBigEndian)
    swapBytes(*tensor);
  // NumPy takes any byte but 0 as true.
  if (header->dtype.code == kDLBool)
    for (char &element : tensor->bytes->getBuffer())
      element = static_cast<char>(element != 0);
  return tensor;
}

llvm::Expected<Tensor> tk::readNpy(StringRef path) {
  auto file = llvm::MemoryBuffer::getFile(path, /*IsText=*/false,
                                          /*RequiresNullTerminator=*/false);
  if (!file)
    return llvm::createFileError(path, file.getError());
  llvm::Expected<Tensor> tensor = parseNpy((*file)->getBuffer());
  if (!tensor)
    return llvm::createFileError(path, tensor.takeError());
  return tensor;
}

std::string tk::makeNpyHeader(const DLTensor &tensor) {
  const auto *type = llvm::find_if(kTypes, [&](auto type) {
    return type.second.code == tensor.dtype.code &&
           type.second.bits == tensor.dtype.bits;
  });
  std::string text;
  llvm::raw_string_ostream os(text);
  os << "{'descr': '" << (tensor.dtype.bits == 8 ? '|' : '<') << type->first
     << "', 'fortran_order': False, 'shape': (";
  llvm::interleaveComma(getShape(tensor), os);
  os << (tensor.ndim == 1 ? ",), }" : "), }");

  // The elements start on a multiple of 64 bytes.
  std::string prefix = kMagic.str() + std::string("\1\0\0\0", 4);
  text.resize(
      llvm::alignTo(prefix.size() + text.size() + 1, 64) - prefix.size(), ' ');
  text.back() = '\n';
  llvm::support::endian::write16le(&prefix[prefix.size() - 2], text.size());
  return prefix + text;
}
