//===- LibraryTable.cpp - The table that describes a library --------------===//
//
// Each record below lists the fields of a structure in tk/CInterface.h.
//
//===----------------------------------------------------------------------===//

#include "LibraryTable.h"

#include "tk/RuntimeABI.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/MC/MCSubtargetInfo.h"

using namespace mlir;
using namespace mlir::tk;
using llvm::Constant;
using llvm::GlobalValue;

static uint64_t findRequiredFeatures(const llvm::TargetMachine &machine) {
  uint64_t features = 0;
  auto add = [&](llvm::Triple::ArchType arch, TkFeature id, const char *flag) {
    if (machine.getTargetTriple().getArch() == arch &&
        machine.getMCSubtargetInfo()->checkFeatures(flag))
      features |= uint64_t{1} << id;
  };
#define TK_X86_FEATURE(ID, NAME, ...)                                          \
  add(llvm::Triple::x86_64, TkFeature##ID, "+" NAME);
#define TK_AARCH64_FEATURE(ID, NAME, ...)                                      \
  add(llvm::Triple::aarch64, TkFeature##ID, "+" NAME);
#include "tk/Features.def"
  return features;
}

namespace {
class TableBuilder {
public:
  explicit TableBuilder(llvm::Module &module)
      : module(module), b(module.getContext()) {}

  Constant *addLibrary(ArrayRef<Signature> signatures, StringRef target,
                       const llvm::TargetMachine &machine,
                       const std::optional<KernelImage> &kernels);
  void addAccessor(StringRef name, Constant *library,
                   GlobalValue::LinkageTypes linkage);

private:
  Constant *null() { return Constant::getNullValue(b.getPtrTy()); }
  Constant *record(ArrayRef<Constant *> fields) {
    return llvm::ConstantStruct::getAnon(module.getContext(), fields);
  }
  llvm::GlobalVariable *store(Constant *value) {
    return new llvm::GlobalVariable(module, value->getType(),
                                    /*isConstant=*/true,
                                    GlobalValue::PrivateLinkage, value, "tk");
  }
  Constant *array(ArrayRef<Constant *> elements) {
    return elements.empty() ? null() : store(record(elements));
  }
  Constant *string(StringRef text) {
    return store(llvm::ConstantDataArray::getString(module.getContext(), text));
  }
  Constant *describeTypes(TypeRange types, ArrayRef<bool> donated = {});
  Constant *describeFunction(const Signature &signature, Constant *library);
  Constant *describeKernels(const KernelImage &kernels);

  llvm::Module &module;
  llvm::IRBuilder<> b;
};
} // namespace

Constant *TableBuilder::describeTypes(TypeRange types, ArrayRef<bool> donated) {
  SmallVector<Constant *> records;
  for (auto [i, type] : llvm::enumerate(types)) {
    RankedTensorType tensor = getBoundaryType(type);
    DLDataType dtype = *getDataType(tensor.getElementType());
    SmallVector<Constant *> shape;
    for (int64_t size : tensor.getShape())
      shape.push_back(
          b.getInt64(ShapedType::isStatic(size) ? size : int64_t{TK_DYNAMIC}));
    uint64_t flags = (i < donated.size() && donated[i] ? TK_DONATED : 0) |
                     (tensor != type ? TK_SCALAR : 0);
    records.push_back(record({b.getInt8(dtype.code), b.getInt8(dtype.bits),
                              b.getInt16(dtype.lanes), b.getInt32(shape.size()),
                              array(shape), b.getInt64(flags)}));
  }
  return array(records);
}

Constant *TableBuilder::describeFunction(const Signature &signature,
                                         Constant *library) {
  std::string entry = getEntrySymbol(signature.name);
  Constant *shapeCode = module.getFunction(getShapeSymbol(entry));
  return record({string(signature.name),
                 b.getInt32(signature.type.getNumInputs()),
                 b.getInt32(signature.type.getNumResults()),
                 describeTypes(signature.type.getInputs(), signature.donated),
                 describeTypes(signature.type.getResults()), library,
                 module.getFunction(entry), shapeCode ? shapeCode : null()});
}

/// A TkKernels, which the runtime writes to.
Constant *TableBuilder::describeKernels(const KernelImage &kernels) {
  SmallVector<Constant *> names;
  for (StringRef name : kernels.names)
    names.push_back(string(name));
  llvm::GlobalVariable *table = store(record(
      {kernels.contents, b.getInt64(names.size()), array(names), null()}));
  table->setConstant(false);
  return table;
}

Constant *TableBuilder::addLibrary(ArrayRef<Signature> signatures,
                                   StringRef target,
                                   const llvm::TargetMachine &machine,
                                   const std::optional<KernelImage> &kernels) {
  // The functions point back to the library, so its value is set last.
  llvm::GlobalVariable *library = store(null());
  SmallVector<Constant *> functions;
  for (const Signature &signature : signatures)
    functions.push_back(describeFunction(signature, library));
  library->replaceInitializer(record(
      {b.getInt32(TK_ABI_VERSION), b.getInt32(functions.size()),
       array(functions), module.getOrInsertGlobal("tkrt_api", b.getPtrTy()),
       string(target), string(kernels ? kernels->chip : machine.getTargetCPU()),
       b.getInt64(findRequiredFeatures(machine)),
       kernels ? module.getOrInsertGlobal(kernels->backend, b.getPtrTy())
               : null(),
       kernels ? describeKernels(*kernels) : null()}));
  return library;
}

void TableBuilder::addAccessor(StringRef name, Constant *library,
                               GlobalValue::LinkageTypes linkage) {
  auto *accessor = llvm::Function::Create(
      llvm::FunctionType::get(b.getPtrTy(), /*isVarArg=*/false), linkage, name,
      module);
  b.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", accessor));
  b.CreateRet(library);
}

void tk::addLibraryTable(llvm::Module &module, ArrayRef<Signature> signatures,
                         const CompileOptions &options,
                         const llvm::TargetMachine &machine,
                         const std::optional<KernelImage> &kernels) {
  for (GlobalValue &symbol : module.global_values())
    if (!symbol.isDeclaration() && !symbol.hasLocalLinkage())
      symbol.setLinkage(GlobalValue::InternalLinkage);

  TableBuilder builder(module);
  Constant *library =
      builder.addLibrary(signatures, options.target, machine, kernels);
  std::string named = getLibrarySymbol(options.name);
  builder.addAccessor(named, library, GlobalValue::ExternalLinkage);
  // Weak, so that several objects can be linked into one program.
  if (named != getLibrarySymbol())
    builder.addAccessor(getLibrarySymbol(), library,
                        GlobalValue::WeakAnyLinkage);
}

std::string tk::getLibrarySymbol(StringRef name) {
  return (name + "_library").str();
}
