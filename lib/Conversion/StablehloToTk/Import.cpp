//===- Import.cpp - The conversion of one op ------------------------------===//

#include "Import.h"

#include "Dialect/Tk/IR/EmitCheck.h"
#include "Scalars.h"
#include "Tensors.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::hlo;
using llvm::formatv;

bool Import::expect(bool condition, const Twine &problem) {
  if (!condition && !std::exchange(refused, true))
    op->emitOpError(problem);
  return !refused;
}

bool Import::expect(Val condition, const Twine &problem, ArrayRef<Val> values) {
  if (!condition.is(false)) {
    emitCheck(condition, op->getName().getStringRef() + " " + problem, values);
    return !refused;
  }
  std::string message = problem.str();
  for (Val value : values) {
    std::optional<int64_t> number = value.getConstant();
    message.replace(message.find("{}"), 2,
                    number ? std::to_string(*number) : "?");
  }
  return expect(false, message);
}

bool Import::expectTensors(size_t numOperands, size_t numResults,
                           size_t numRegions) {
  auto expectCount = [&](size_t count, size_t expected, StringRef noun) {
    expect(count == expected,
           formatv("has {0} {1}, but expected {2}", count, noun, expected));
  };
  expectCount(op->getNumOperands(), numOperands, "operands");
  expectCount(op->getNumResults(), numResults, "results");
  expectCount(op->getNumRegions(), numRegions, "regions");
  auto expectTensor = [&](Type type) {
    expect(isPlainTensor(type),
           formatv("has type {0}, but expected a ranked tensor of integers, "
                   "floats or complex numbers, without an encoding",
                   type));
  };
  llvm::for_each(op->getOperandTypes(), expectTensor);
  llvm::for_each(op->getResultTypes(), expectTensor);
  return !refused;
}

bool Import::expectShape(Value tensor, ArrayRef<Val> shape, const Twine &what) {
  Vals actual = e.shapeOf(tensor);
  if (!expect(actual.size() == shape.size(),
              "has " + what + " of rank " + Twine(actual.size()) +
                  ", but expected " + Twine(shape.size())))
    return false;
  Val agree = e.boolean(true);
  for (auto [size, expected] : llvm::zip_equal(actual, shape))
    agree = agree & (size == expected);
  return expect(agree,
                "has " + what + " of shape " + placeholders(actual) +
                    ", but expected " + placeholders(shape),
                concat({actual, shape}));
}

bool Import::expectDimensions(ArrayRef<int64_t> dims, int64_t rank,
                              const Twine &what) {
  for (auto [i, dim] : llvm::enumerate(dims)) {
    expect(dim >= 0 && dim < rank, "has dimension " + Twine(dim) + " in " +
                                       what + ", but the rank is " +
                                       Twine(rank));
    expect(!llvm::is_contained(dims.take_front(i), dim),
           "has dimension " + Twine(dim) + " twice in " + what);
  }
  return !refused;
}

int64_t Import::readInteger(StringRef name, std::optional<int64_t> fallback) {
  Attribute attribute = findAttribute(op, name);
  std::optional<int64_t> value = attribute ? parseInteger(attribute) : fallback;
  expect(value.has_value(), "needs an integer as '" + name + "'");
  return value.value_or(0);
}

Integers Import::readIntegers(StringRef name,
                              std::optional<Integers> fallback) {
  Attribute attribute = findAttribute(op, name);
  std::optional<Integers> values =
      attribute ? parseIntegers(attribute) : std::move(fallback);
  expect(values.has_value(), "needs a list of integers as '" + name + "'");
  return values.value_or(Integers());
}

std::string Import::readKeyword(StringRef name) {
  std::optional<std::string> keyword = parseKeyword(findAttribute(op, name));
  expect(keyword.has_value(), "needs a #stablehlo<...> as '" + name + "'");
  return keyword.value_or("");
}

SmallVector<Integers> Import::readFields(StringRef name, StringRef mnemonic,
                                         ArrayRef<StringRef> names) {
  SmallVector<Integers> values(names.size());
  auto fields = parseFields(findAttribute(op, name), mnemonic);
  if (!fields) {
    expect(false, "needs a #stablehlo." + mnemonic + "<...> as '" + name + "'");
    return values;
  }
  for (const auto &[field, value] : *fields) {
    const StringRef *found = llvm::find(names, field);
    if (expect(found != names.end(),
               "has an unknown field '" + field + "' in '" + name + "'"))
      values[found - names.begin()] = value;
  }
  return values;
}

Vals Import::readSizes(StringRef name, size_t count,
                       std::optional<int64_t> fallback) {
  Integers sizes = fallback ? readIntegers(name, Integers(count, *fallback))
                            : readIntegers(name);
  expect(sizes.size() == count,
         formatv("has {0} numbers in '{1}', but expected {2}", sizes.size(),
                 name, count));
  sizes.resize(count);
  return llvm::map_to_vector<4>(sizes,
                                [&](int64_t size) { return e.index(size); });
}

Vals Import::readSizes(Value tensor, size_t count, const Twine &what) {
  auto type = cast<RankedTensorType>(tensor.getType());
  Vals sizes(count, e.index(0));
  if (expect(type.hasStaticShape() && type.getElementType().isIntOrIndex() &&
                 type.getNumElements() == static_cast<int64_t>(count),
             "needs " + Twine(count) + " integers as " + what))
    for (auto [i, size] : llvm::enumerate(sizes))
      size = toIndex(readElement(e, tensor, i));
  return sizes;
}

void Import::replace(ArrayRef<Val> values) {
  for (auto [i, type, value] : llvm::enumerate(op->getResultTypes(), values))
    expect(type == value.getType() ||
               tensor::CastOp::areCastCompatible(value.getType(), type),
           formatv("has type {0} for result {1}, but expected {2}", type, i,
                   value.getType()));
  if (refused)
    return;
  for (auto [result, value] : llvm::zip_equal(op->getResults(), values))
    result.replaceAllUsesWith(castTensor(value, result.getType()));
  replaced = true;
}
