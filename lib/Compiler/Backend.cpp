//===- Backend.cpp - From LLVM IR to machine code -------------------------===//

#include "Backend.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Support/ThreadPool.h"
#include "llvm/Transforms/Utils/Cloning.h"

#include <mutex>

using namespace mlir;
using namespace mlir::tk;

/// A smaller part would not pay for setting up its passes.
static constexpr unsigned kMinPartInstructions = 2000, kMaxParts = 8;

std::unique_ptr<llvm::TargetMachine>
tk::createMachine(const Processor &processor) {
  static std::once_flag registered;
  std::call_once(registered, [] {
    llvm::InitializeAllTargets();
    llvm::InitializeAllAsmPrinters();
  });
  llvm::Triple triple(processor.triple);
  llvm::TargetOptions options;
  // A loop of a few instructions is much slower across two cache lines. PTX has
  // no way to align code.
  if (!triple.isNVPTX())
    options.LoopAlignment = 32;
  std::string error;
  return std::unique_ptr<llvm::TargetMachine>(
      llvm::TargetRegistry::lookupTarget(triple, error)
          ->createTargetMachine(triple, processor.chip, processor.features,
                                options, llvm::Reloc::PIC_));
}

void tk::optimize(llvm::Module &module, llvm::TargetMachine &machine,
                  StringRef pipeline) {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder(&machine);
  builder.registerLoopAnalyses(loops);
  builder.registerFunctionAnalyses(functions);
  builder.registerCGSCCAnalyses(components);
  builder.registerModuleAnalyses(modules);
  builder.crossRegisterProxies(loops, functions, components, modules);

  llvm::ModulePassManager passes;
  llvm::cantFail(builder.parsePassPipeline(passes, pipeline));
  passes.run(module, modules);
}

std::string tk::emit(llvm::Module &module, llvm::TargetMachine &machine,
                     CodeFormat format) {
  SmallString<0> code;
  llvm::raw_svector_ostream os(code);
  if (format == CodeFormat::LLVM) {
    os << module;
  } else {
    llvm::legacy::PassManager passes;
    machine.addPassesToEmitFile(passes, os, nullptr,
                                format == CodeFormat::Object
                                    ? llvm::CodeGenFileType::ObjectFile
                                    : llvm::CodeGenFileType::AssemblyFile);
    passes.run(module);
  }
  return std::string(code);
}

/// Deals the functions out, so that parts are about equally large. Variables
/// stay in part 0: `llvm::SplitModule` would pass large ones through bitcode.
static DenseMap<const llvm::GlobalValue *, unsigned>
assignParts(llvm::Module &module, unsigned numParts) {
  SmallVector<std::pair<const llvm::Function *, unsigned>> functions;
  for (llvm::Function &function : module.getFunctionDefs())
    functions.emplace_back(&function, function.getInstructionCount());
  llvm::sort(functions, llvm::less_second());

  SmallVector<unsigned> sizes(numParts);
  DenseMap<const llvm::GlobalValue *, unsigned> partOf;
  for (auto [function, size] : llvm::reverse(functions)) {
    unsigned *smallest = llvm::min_element(sizes);
    *smallest += size;
    partOf[function] = smallest - sizes.begin();
  }
  return partOf;
}

/// Shows local symbols to the other parts. Their new names are no C library's,
/// and lack the @ that a linker would take for a version.
static void shareLocals(llvm::Module &module) {
  for (llvm::GlobalValue &value : module.global_values()) {
    if (!value.hasLocalLinkage())
      continue;
    std::string name = (value.getName() + ".shared").str();
    llvm::replace(name, '@', '_');
    value.setName(name);
    value.setLinkage(llvm::GlobalValue::ExternalLinkage);
    value.setVisibility(llvm::GlobalValue::HiddenVisibility);
  }
}

SmallVector<std::string> tk::emitObjects(llvm::Module &module,
                                         const Processor &processor) {
  auto emitObject = [&](llvm::Module &part) {
    std::unique_ptr<llvm::TargetMachine> machine = createMachine(processor);
    optimize(part, *machine);
    return emit(part, *machine, CodeFormat::Object);
  };
  unsigned numParts =
      std::min(module.getInstructionCount() / kMinPartInstructions, kMaxParts);
  if (numParts < 2)
    return {emitObject(module)};

  shareLocals(module);
  auto partOf = assignParts(module, numParts);
  SmallVector<std::string> objects(numParts);
  llvm::DefaultThreadPool threads;
  for (unsigned part : llvm::seq(1U, numParts)) {
    // A thread needs a context of its own, and only bitcode leads into one.
    llvm::ValueToValueMapTy unused;
    std::string bitcode;
    llvm::raw_string_ostream os(bitcode);
    llvm::WriteBitcodeToFile(
        *llvm::CloneModule(module, unused,
                           [&](const llvm::GlobalValue *value) {
                             return partOf.lookup(value) == part;
                           }),
        os);
    threads.async([&, part, bitcode = std::move(bitcode)] {
      llvm::LLVMContext context;
      objects[part] = emitObject(
          *llvm::cantFail(llvm::parseBitcodeFile({bitcode, "tk"}, context)));
    });
  }
  for (llvm::Function &function : module)
    if (partOf.lookup(&function) != 0)
      function.deleteBody();
  objects[0] = emitObject(module);
  threads.wait();
  return objects;
}
