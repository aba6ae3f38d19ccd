//===- Passes.td - Arithmetic without library calls --------*- tablegen -*-===//

#ifndef TK_CONVERSION_EXPANDMATH_PASSES_TD
#define TK_CONVERSION_EXPANDMATH_PASSES_TD

include "tk/Conversion/Common/Options.td"

def ExpandMathPass : Pass<"tk-expand-math"> {
  let summary = "Expand math functions and 16-bit floats into plain arithmetic";
  let description = [{
    On scalars and vectors, replaces `exp`, `exp2`, `expm1`, `log`, `log2`,
    `log10`, `log1p`, `tanh`, `erf`, and powers of -1, 0.5, 1, 2, 3 and 4 by
    arithmetic that is within 4 units in the last place. Other functions are
    left to libm.

    f16 and bf16 ops compute in a wider type, and each result is rounded.
    Conversions that the processor lacks become integer arithmetic, and round
    once, to nearest even.
  }];
  let options = [Tk_TripleOption, Tk_ChipOption];
  let dependentDialects = ["arith::ArithDialect", "math::MathDialect",
                           "vector::VectorDialect"];
}

def BFloatToBitsPass : Pass<"tk-bf16-to-bits"> {
  let summary = "Replace the type bf16 by i16 in the LLVM dialect";
  let description = [{
    On x86, LLVM carries a bf16 value from one block to the next as an f32, and
    rounds it back by calling a function that libgcc may lack. After
    `--tk-expand-math` bf16 values are only moved, so their bits do as well.
    Run this last: it changes the signatures of functions too.
  }];
}

#endif // TK_CONVERSION_EXPANDMATH_PASSES_TD
