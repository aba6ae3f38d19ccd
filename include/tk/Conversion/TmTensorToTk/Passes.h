//===- Passes.h - From torch-mlir's ops to tk's -----------------*- C++ -*-===//

#ifndef TK_CONVERSION_TMTENSORTOTK_PASSES_H
#define TK_CONVERSION_TMTENSORTOTK_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::tk {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "tk/Conversion/TmTensorToTk/Passes.h.inc"

} // namespace mlir::tk

#endif // TK_CONVERSION_TMTENSORTOTK_PASSES_H
