//===- Window.h - A window that slides over a padded tensor -----*- C++ -*-===//

#ifndef TK_LIB_CONVERSION_STABLEHLOTOTK_WINDOW_H
#define TK_LIB_CONVERSION_STABLEHLOTOTK_WINDOW_H

#include "Body.h"

namespace mlir::tk::hlo {

/// How a window slides along one dimension of `length` elements.
struct Slide {
  /// The number of places that the window takes.
  Val count() const;
  /// Whether each place is just that element.
  bool isTrivial() const;

  Val length;
  Val size, stride, low, high;
  /// The distances between the tensor's elements, and between the window's.
  Val baseDilation, windowDilation;
};

class Window {
public:
  /// `padding` has the low and the high one of each dimension in turn. Nothing
  /// if `op` is refused.
  static std::optional<Window> get(Import &op, Value tensor,
                                   ArrayRef<Val> sizes, ArrayRef<Val> strides,
                                   ArrayRef<Val> padding,
                                   ArrayRef<Val> baseDilations,
                                   ArrayRef<Val> windowDilations);
  /// From the attributes of `op`, over its first operand.
  static std::optional<Window> read(Import &op);

  ArrayRef<Slide> getSlides() const { return slides; }
  Vals getCounts() const;

  /// `position` is in the tensor if `isInside`, and otherwise in its padding.
  using Visitor =
      function_ref<Vals(Val isInside, const Vals &position, const Vals &state)>;
  /// Carries a state through the window at `place`, in row-major order.
  Vals visit(Emitter &e, ArrayRef<Val> place, const Vals &initial,
             Visitor visitor) const;

private:
  SmallVector<Slide> slides;
};

/// Builds a scan if each window is a prefix or a suffix of its line, and calls
/// `otherwise` if not. Both give tensors of `types`.
Vals scanIfCumulative(const Window &window, const Body &body,
                      ArrayRef<Val> inputs, ArrayRef<Val> inits,
                      TypeRange types, function_ref<Vals()> otherwise);
/// Whether that may build a scan.
bool mayBeCumulative(const Window &window, const Body &body,
                     ArrayRef<Val> inits);

} // namespace mlir::tk::hlo

#endif // TK_LIB_CONVERSION_STABLEHLOTOTK_WINDOW_H
