//===- Tensor.cpp - Tensors in memory -------------------------------------===//

#include "Tensor.h"

#include "llvm/Support/MathExtras.h"

#include <sys/mman.h>

using namespace mlir;
using namespace mlir::tk;

std::optional<int64_t> tk::countBytes(DLDataType dtype,
                                      ArrayRef<int64_t> shape) {
  if (llvm::is_contained(shape, 0))
    return 0;
  int64_t bytes = dtype.bits / 8;
  for (int64_t size : shape)
    if (llvm::MulOverflow(bytes, size, bytes))
      return std::nullopt;
  return bytes;
}

ArrayRef<int64_t> tk::getShape(const DLTensor &tensor) {
  return {tensor.shape, static_cast<size_t>(tensor.ndim)};
}

StringRef tk::getBytes(const DLTensor &tensor) {
  return StringRef(static_cast<const char *>(tensor.data),
                   countBytes(tensor.dtype, getShape(tensor)).value_or(0));
}

llvm::Expected<Tensor> Tensor::allocate(DLDataType dtype,
                                        ArrayRef<int64_t> shape) {
  Tensor tensor{dtype, SmallVector<int64_t>(shape), nullptr};
  constexpr llvm::Align kPage = llvm::Align::Constant<4096>();
  if (std::optional<int64_t> bytes = countBytes(dtype, shape))
    tensor.bytes =
        llvm::WritableMemoryBuffer::getNewUninitMemBuffer(*bytes, "", kPage);
  if (!tensor.bytes)
    return llvm::createStringError("the tensor does not fit in memory");
  // As NumPy does, so that times are comparable.
  madvise(tensor.data(), tensor.size(), MADV_HUGEPAGE);
  return tensor;
}
