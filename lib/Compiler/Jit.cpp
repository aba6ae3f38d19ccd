//===- Jit.cpp - Loading compiled code into this process ------------------===//

#include "tk/Compiler/Jit.h"

#include "tk/Compiler/Compiler.h"
#include "tk/DeviceABI.h"
#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/ExecutionUtils.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"

#include <dlfcn.h>

using namespace llvm::orc;

static SymbolMap getRuntimeSymbols(LLJIT &jit) {
  SymbolMap symbols;
#define ADD(NAME)                                                              \
  symbols[jit.mangleAndIntern(#NAME)] = {ExecutorAddr::fromPtr(&(NAME)),       \
                                         llvm::JITSymbolFlags::Exported}
  ADD(tkrt_allocate);
  ADD(tkrt_api);
  ADD(tkrt_argument_data);
  ADD(tkrt_argument_size);
  ADD(tkrt_check_stack);
  ADD(tkrt_concurrency);
  ADD(tkrt_cuda_backend);
  ADD(tkrt_cuda_copy);
  ADD(tkrt_cuda_count_check);
  ADD(tkrt_cuda_failure);
  ADD(tkrt_cuda_global);
  ADD(tkrt_cuda_last_check);
  ADD(tkrt_cuda_launch);
  ADD(tkrt_cuda_read);
  ADD(tkrt_deallocate);
  ADD(tkrt_fail);
  ADD(tkrt_forward_failure);
  ADD(tkrt_parallel_for);
  ADD(tkrt_return);
  ADD(tkrt_sim_access);
  ADD(tkrt_sim_access_shared);
  ADD(tkrt_sim_add);
  ADD(tkrt_sim_arrive);
  ADD(tkrt_sim_backend);
  ADD(tkrt_sim_barrier);
  ADD(tkrt_sim_exp2);
  ADD(tkrt_sim_map);
  ADD(tkrt_sim_round_to_bfloats);
  ADD(tkrt_sim_shuffle);
  ADD(tkrt_sim_wait);
#undef ADD
  return symbols;
}

/// Not LLVM's loader, which would search its own run path, not the tool's.
static llvm::Error addSharedLibrary(LLJIT &jit, llvm::StringRef name) {
  void *handle = dlopen(name.str().c_str(), RTLD_NOW);
  if (!handle)
    return llvm::createStringError(llvm::Twine(dlerror()));
  jit.getMainJITDylib().addGenerator(
      std::make_unique<DynamicLibrarySearchGenerator>(
          llvm::sys::DynamicLibrary(handle),
          jit.getDataLayout().getGlobalPrefix()));
  return llvm::Error::success();
}

llvm::Expected<std::shared_ptr<const TkLibrary>>
mlir::tk::loadObject(llvm::StringRef object, llvm::StringRef sharedRuntime,
                     llvm::StringRef builtins) {
  auto created =
      LLJITBuilder().setPlatformSetUp(setUpInactivePlatform).create();
  if (!created)
    return created.takeError();
  std::shared_ptr<LLJIT> jit = std::move(*created);
  if (llvm::Error error = jit->getMainJITDylib().define(
          absoluteSymbols(getRuntimeSymbols(*jit))))
    return error;
  if (!sharedRuntime.empty())
    if (llvm::Error error = addSharedLibrary(*jit, sharedRuntime))
      return error;
  if (!builtins.empty())
    if (llvm::Error error = jit->linkStaticLibraryInto(jit->getMainJITDylib(),
                                                       builtins.str().c_str()))
      return error;
  if (llvm::Error error =
          jit->addObjectFile(llvm::MemoryBuffer::getMemBufferCopy(object)))
    return error;
  llvm::Expected<ExecutorAddr> accessor = jit->lookup(getLibrarySymbol());
  if (!accessor)
    return accessor.takeError();
  return std::shared_ptr<const TkLibrary>(
      jit, accessor->toPtr<const TkLibrary *()>()());
}
