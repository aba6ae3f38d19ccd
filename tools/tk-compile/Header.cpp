//===- Header.cpp - The C header of a library -----------------------------===//

#include "Library.h"

#include "tk/Compiler/Compiler.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::tk;

std::string tk::makeIdentifier(StringRef text) {
  std::string identifier = text.str();
  for (char &c : identifier)
    if (!llvm::isAlnum(c))
      c = '_';
  return identifier;
}

namespace {
/// One of the ways to call a function.
struct Wrapper {
  StringLiteral suffix;
  /// The parameter after the arguments; {0} is the number of results.
  const char *results;
  /// The call, up to its context.
  StringLiteral call, forwarded;
};
} // namespace

static constexpr Wrapper kWrappers[] = {
    {"", "DLManagedTensor *results[{0}]", "call", "NULL, results"},
    {"_into", "const DLTensor *const outputs[{0}]", "call", "outputs, NULL"},
    {"_shapes", "int64_t *const shapes[{0}]", "result_shapes", "shapes"},
};

/// The C name of each function. Where two would clash, one that needed no
/// change keeps its name, and the other gets a number.
static SmallVector<std::string> chooseNames(StringRef library,
                                            ArrayRef<Signature> signatures) {
  llvm::StringSet<> taken = {getLibrarySymbol(library)};
  auto isTaken = [&](const std::string &name) {
    return llvm::any_of(kWrappers, [&](const Wrapper &wrapper) {
      return taken.contains(name + wrapper.suffix.str());
    });
  };
  SmallVector<std::string> names(signatures.size());
  for (bool unchanged : {true, false}) {
    for (auto [signature, name] : llvm::zip_equal(signatures, names)) {
      std::string identifier = makeIdentifier(signature.name);
      if ((identifier == signature.name) != unchanged)
        continue;
      std::string stem = library.str() + "_" + identifier;
      name = stem;
      for (unsigned number = 2; isTaken(name); ++number)
        name = stem + "_" + std::to_string(number);
      for (const Wrapper &wrapper : kWrappers)
        taken.insert(name + wrapper.suffix.str());
    }
  }
  return names;
}

static void printComment(raw_ostream &os, const Signature &signature) {
  // Quoted and escaped, a name cannot end the comment or continue it.
  llvm::printEscapedString(signature.name, os << "\n// \"");
  os << "\"\n";
  for (auto [i, type] : llvm::enumerate(signature.type.getInputs()))
    os << "//   argument " << i << ": " << type
       << (signature.donated[i] ? ", donated\n" : "\n");
  for (auto [i, type] : llvm::enumerate(signature.type.getResults()))
    os << "//   result " << i << ": " << type << "\n";
}

static void printWrapper(raw_ostream &os, const Wrapper &wrapper,
                         StringRef library, StringRef name, size_t index,
                         FunctionType type) {
  os << "static inline TkStatus " << name << wrapper.suffix << "(\n    ";
  for (unsigned i = 0; i < type.getNumInputs(); ++i)
    os << "const DLTensor *argument" << i << ", ";
  // C has no arrays of size 0.
  std::string count =
      type.getNumResults() ? std::to_string(type.getNumResults()) : "";
  os << llvm::formatv(wrapper.results, count)
     << ",\n    const TkContext *context, TkError *error) {\n"
     << "  const TkLibrary *library = " << getLibrarySymbol(library) << "();\n"
     << "  const DLTensor *arguments[] = {";
  for (unsigned i = 0; i < type.getNumInputs(); ++i)
    os << "argument" << i << ", ";
  os << "NULL};\n  return library->api->" << wrapper.call
     << "(&library->functions[" << index << "], arguments,\n      "
     << wrapper.forwarded << ", context, error);\n}\n";
}

llvm::Expected<std::string> tk::makeHeader(StringRef name,
                                           ArrayRef<Signature> signatures) {
  llvm::Expected<std::string> interface =
      readInstalledFile("share/tk/runtime/include/tk/CInterface.h");
  if (!interface)
    return interface;

  std::string text, guard = ("TK_LIBRARY_" + name + "_H").str();
  llvm::raw_string_ostream os(text);
  os << kHeaderMarker << " The program's functions are at the end.\n\n"
     << *interface << "\n#ifndef " << guard << "\n#define " << guard << "\n\n"
     << "#ifdef __cplusplus\nextern \"C\"\n#endif\n"
     << "const TkLibrary *" << getLibrarySymbol(name) << "(void);\n";
  for (auto [i, signature, cName] :
       llvm::enumerate(signatures, chooseNames(name, signatures))) {
    printComment(os, signature);
    for (const Wrapper &wrapper : kWrappers)
      printWrapper(os, wrapper, name, cName, i, signature.type);
  }
  os << "\n#endif // " << guard << "\n";
  return text;
}
