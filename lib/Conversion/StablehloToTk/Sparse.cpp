//===- Sparse.cpp - The call that JAX writes for a BCSR product -----------===//

#include "Dialect/Tk/IR/ElementClasses.h"
#include "Import.h"
#include "Tensors.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "tk/Dialect/Tk/IR/TkOps.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::hlo;

void hlo::convertCsrProduct(Import &op) {
  if (!op.expectTensors(4, 1))
    return;
  Emitter &e = op.e;
  Val values = op.getOperand(0), offsets = op.getOperand(1);
  Val columns = op.getOperand(2), dense = op.getOperand(3);
  Type type = elementTypeOf(values);
  op.expect(isMatmulElement(type) && elementTypeOf(dense) == type &&
                isIndex(elementTypeOf(offsets)) &&
                isIndex(elementTypeOf(columns)),
            "has element types that tk.sparse_matmul does not take");
  if (!op.expect(
          rankOf(values) == 1 && rankOf(offsets) == 1 && !isEmpty(offsets) &&
              (rankOf(dense) == 1 || rankOf(dense) == 2),
          "needs lists of values and offsets, and a vector or a matrix") ||
      !op.expectShape(columns, e.shapeOf(values), "columns"))
    return;

  Vals shape = e.shapeOf(dense);
  bool isVector = shape.size() == 1;
  if (isVector) {
    shape.push_back(e.index(1));
    dense = reshape(dense, shape);
  }
  Val numRows = e.shapeOf(offsets)[0] - 1;
  auto [staticShape, dynamicShape] =
      decomposeMixedValues(getAsOpFoldResult(toValues({numRows, shape[0]})));
  // JAX pads the lists beyond the last offset.
  Val product = e.wrap(SparseMatmulOp::create(
      e, getTensorType({numRows, shape[1]}, type), SparseFormat::Csr,
      toValues({offsets, columns}), values, dense, dynamicShape, staticShape,
      /*adjoint_a=*/false, /*adjoint_b=*/false, OutOfBounds::Skip));
  op.replace(isVector ? reshape(product, numRows) : product);
}
