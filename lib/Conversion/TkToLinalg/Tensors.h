//===- Tensors.h - Formulas and loops over tensors --------------*- C++ -*-===//

#ifndef TK_LIB_CONVERSION_TKTOLINALG_TENSORS_H
#define TK_LIB_CONVERSION_TKTOLINALG_TENSORS_H

#include "Emit/Element.h"

namespace mlir::tk::reference {

/// The element type with f64 in place of any float.
ElementType widen(ElementType element);

Val createEmpty(Emitter &e, ArrayRef<Val> shape, Type elementType);
Val createFilled(ArrayRef<Val> shape, Val element);
inline Val createZeros(Emitter &e, ArrayRef<Val> shape, ElementType element) {
  return createFilled(shape, element.pack(element.getZero(e)));
}

Val extract(Emitter &e, Value tensor, ArrayRef<Val> position);
inline Val extractIndex(Emitter &e, Value tensor, ArrayRef<Val> position) {
  return extract(e, tensor, position).to(e.getIndexType());
}
Val insert(Val element, Val tensor, ArrayRef<Val> position);

/// An element as parts, with floats in f64.
Vals widenElement(Val element);
inline Vals extractWide(Emitter &e, Value tensor, ArrayRef<Val> position) {
  return widenElement(extract(e, tensor, position));
}
/// Rounds `parts` to the tensor's element type.
inline Val insertRounded(ArrayRef<Val> parts, Val tensor,
                         ArrayRef<Val> position) {
  return insert(ElementType::of(tensor).pack(parts), tensor, position);
}

/// A loop nest over the positions of `shape` in row-major order, which carries
/// tensors from `initial` on and returns the last ones.
Vals forEachPosition(
    Emitter &e, ArrayRef<Val> shape, const Vals &initial,
    function_ref<Vals(const Vals &position, const Vals &carried)> body);

/// What `step` makes of `carried` if `condition` holds, and else `carried`.
inline Vals onlyIf(Val condition, const Vals &carried,
                   function_ref<Vals()> step) {
  return condition.getEmitter().choose(condition, step,
                                       [&] { return carried; });
}

/// A `linalg.generic` over the dimensions of the first input. An operand of
/// lower rank lacks `axis`: as an input it is broadcast along it, and as an
/// output it reduces it. `body` gets an element of each input, then of each
/// output.
Vals generic(Emitter &e, ArrayRef<Val> inputs, ArrayRef<Val> outputs,
             std::optional<int64_t> axis,
             function_ref<Vals(const Vals &)> body);

} // namespace mlir::tk::reference

#endif // TK_LIB_CONVERSION_TKTOLINALG_TENSORS_H
