//===- Backend.h - From LLVM IR to machine code -----------------*- C++ -*-===//

#ifndef TK_LIB_COMPILER_BACKEND_H
#define TK_LIB_COMPILER_BACKEND_H

#include "tk/Compiler/Compiler.h"
#include "tk/Target/Processor.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

namespace mlir::tk {

std::unique_ptr<llvm::TargetMachine> createMachine(const Processor &processor);

/// The schedules have already vectorised and unrolled what should be, so LLVM
/// only tidies up. That takes a fraction of the time of its own -O2.
inline constexpr StringLiteral kLLVMPipeline =
    "function(lower-expect,sroa,early-cse,simplifycfg,"
    "instcombine<no-verify-fixpoint>,loop(loop-rotate),"
    "loop-mssa(licm,indvars,loop-deletion),early-cse<memssa>,"
    "instcombine<no-verify-fixpoint>,simplifycfg,adce),constmerge,globaldce";

void optimize(llvm::Module &module, llvm::TargetMachine &machine,
              StringRef pipeline = kLLVMPipeline);
std::string emit(llvm::Module &module, llvm::TargetMachine &machine,
                 CodeFormat format);

/// Optimizes and emits the parts of `module` side by side. They depend on the
/// module alone, and not on the number of threads.
SmallVector<std::string> emitObjects(llvm::Module &module,
                                     const Processor &processor);

} // namespace mlir::tk

#endif // TK_LIB_COMPILER_BACKEND_H
