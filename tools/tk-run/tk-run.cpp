//===- tk-run.cpp - Compile a function in memory and run it ---------------===//

#include "Stats.h"
#include "Tensor.h"
#include "Transforms/Program/Signature.h"
#include "common/Installation.h"
#include "common/OutputFiles.h"
#include "common/Source.h"
#include "common/Tool.h"
#include "tk/Compiler/Jit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Format.h"

#include <chrono>
#include <cstring>

using namespace mlir;
using namespace mlir::tk;
using llvm::createStringError;
using llvm::Error;
using llvm::Expected;
namespace cl = llvm::cl;

static cl::opt<std::string>
    entryName("entry",
              cl::desc("Function to run; by default main, or the only one"),
              cl::value_desc("name"), cl::cat(getToolCategory()));
static cl::list<std::string>
    inputs("input", cl::desc("The next argument: a .npy file or a literal"),
           cl::value_desc("value"), cl::cat(getToolCategory()));
static cl::list<std::string>
    outputs("output", cl::desc("Write the next result here, not to the screen"),
            cl::value_desc("file.npy"), cl::cat(getToolCategory()));
static cl::opt<unsigned> repeat("repeat", cl::desc("Time this many more calls"),
                                cl::value_desc("count"),
                                cl::cat(getToolCategory()));

/// Takes away LLVM's own option of this name, and returns the name.
static StringRef reclaimOption(StringRef name) {
  if (cl::Option *option = cl::getRegisteredOptions().lookup(name))
    option->removeArgument();
  return name;
}

static cl::opt<bool>
    printsStats(reclaimOption("stats"),
                cl::desc("On cuda-sim, print what the call costs to stderr"),
                cl::cat(getToolCategory()));

/// Finds the function to run, and leaves it the only public one.
static Expected<Signature> selectEntry(ModuleOp program) {
  SmallVector<func::FuncOp> functions;
  SmallVector<StringRef> names;
  for (func::FuncOp function : program.getOps<func::FuncOp>()) {
    if (!function.isPublic())
      continue;
    functions.push_back(function);
    names.push_back(function.getName());
    function.setPrivate();
  }
  StringRef name = entryName;
  if (!entryName.getNumOccurrences())
    name = names.size() == 1 ? names.front() : "main";
  else if (!llvm::is_contained(names, name))
    name.consume_front("@");
  const auto *found = llvm::find(names, name);
  if (found == names.end())
    return createStringError("there is no public function '" + name +
                             "'; --entry can be " + llvm::join(names, ", "));

  func::FuncOp entry = functions[found - names.begin()];
  entry.setPublic();
  FailureOr<Signature> signature = Signature::get(entry);
  if (failed(signature))
    return llvm::make_error<DiagnosedError>();
  return *signature;
}

static Error checkCount(const Signature &entry, size_t expected, StringRef what,
                        const cl::list<std::string> &given) {
  if (given.size() == expected)
    return Error::success();
  return createStringError("'" + entry.name + "' has " + Twine(expected) + " " +
                           what + (expected == 1 ? "" : "s") + ", but got " +
                           Twine(given.size()) + " --" + given.ArgStr);
}

static Expected<Tensor> readInput(StringRef input, Type type) {
  bool mayBeFile = isa<TensorType>(type) && !input.contains(':');
  if (input.ends_with_insensitive(".npy") ||
      (input.contains('/') && !input.starts_with("[")) ||
      (mayBeFile && llvm::sys::fs::exists(input)))
    return readNpy(input);
  Expected<Tensor> tensor = parseLiteral(input, type);
  bool isName = !input.empty() && llvm::isAlpha(input.front()) &&
                input.find_first_of("(<") == StringRef::npos;
  if (tensor || !mayBeFile || !isName)
    return tensor;
  // A file that is missing is likelier than a number that is misspelt.
  llvm::consumeError(tensor.takeError());
  return readNpy(input);
}

namespace {
/// Calls a function again and again on the same inputs.
class Caller {
public:
  Caller(const TkFunction &function, MutableArrayRef<Tensor> arguments)
      : function(function), results(function.num_results) {
    for (auto [i, argument] : llvm::enumerate(arguments)) {
      views.push_back(argument.view());
      // Simulated device memory is host memory, and copies there and back would
      // hide what the call costs.
      if (printsStats && !(function.arguments[i].flags & TK_SCALAR))
        views.back().device.device_type = kDLExtDev;
    }
    llvm::append_range(pointers, llvm::make_pointer_range(views));
  }
  Caller(const Caller &) = delete;
  Caller &operator=(const Caller &) = delete;
  ~Caller() { releaseResults(); }

  /// The results last until the next call.
  Error call() {
    releaseResults();
    TkError error;
    if (function.library->api->call(&function, pointers.data(), nullptr,
                                    results.data(), nullptr, &error) != TK_OK)
      return createStringError(Twine(error.message));
    return Error::success();
  }
  const DLTensor &getResult(size_t i) const { return results[i]->dl_tensor; }

private:
  void releaseResults() {
    for (DLManagedTensor *&result : results)
      if (result)
        result->deleter(std::exchange(result, nullptr));
  }

  const TkFunction &function;
  SmallVector<DLTensor> views;
  SmallVector<const DLTensor *> pointers;
  SmallVector<DLManagedTensor *> results;
};
} // namespace

/// Times `repeat` calls after one to warm up, and leaves the arguments as they
/// were. As in a real loop, each call finds what the last left in a donated
/// argument: restoring it would flush the cache.
static Error time(Caller &caller, ArrayRef<Tensor> arguments,
                  ArrayRef<bool> donated) {
  SmallVector<std::string> originals;
  for (auto [argument, isDonated] : llvm::zip_equal(arguments, donated))
    originals.emplace_back(argument.data(), isDonated ? argument.size() : 0);

  std::vector<double> times;
  for (uint64_t i = 0; i <= repeat; ++i) {
    auto start = std::chrono::steady_clock::now();
    if (Error error = caller.call())
      return error;
    std::chrono::duration<double, std::milli> elapsed =
        std::chrono::steady_clock::now() - start;
    if (i > 0)
      times.push_back(elapsed.count());
  }
  llvm::sort(times);
  double median = (times[times.size() / 2] + times[(times.size() - 1) / 2]) / 2;
  std::string summary;
  llvm::raw_string_ostream(summary)
      << llvm::format("median %.6f ms, min %.6f ms, %zu calls\n", median,
                      times.front(), times.size());

  for (auto [argument, original] : llvm::zip_equal(arguments, originals))
    llvm::copy(original, argument.data());
  return writeFiles({{"-", {summary}}});
}

static Error callAndCount(Caller &caller) {
  Stats stats;
  if (Error error = caller.call())
    return error;
  stats.print(llvm::errs());
  return Error::success();
}

static Error report(const Caller &caller, TypeRange types, StringRef program) {
  SmallVector<std::string> texts(types.size());
  SmallVector<OutputFile> files;
  for (auto [i, type, text] : llvm::enumerate(types, texts)) {
    const DLTensor &result = caller.getResult(i);
    if (outputs.empty()) {
      llvm::raw_string_ostream os(text);
      printLiteral(os, result, type);
      files.push_back({"-", {text, "\n"}});
    } else {
      text = makeNpyHeader(result);
      files.push_back({outputs[i], {text, getBytes(result)}});
    }
  }
  return writeFiles(files, program);
}

static Error run(StringRef path, CompileOptions options) {
  if (printsStats && options.target != "cuda-sim")
    return createStringError("--stats needs --target=cuda-sim");
  Source source;
  if (Error error = source.read(path))
    return error;
  Expected<Signature> entry = selectEntry(source.getModule());
  if (!entry)
    return entry.takeError();
  FunctionType type = entry->type;
  if (Error error = checkCount(*entry, type.getNumInputs(), "argument", inputs))
    return error;
  if (!outputs.empty())
    if (Error error =
            checkCount(*entry, type.getNumResults(), "result", outputs))
      return error;

  SmallVector<Tensor> arguments;
  for (auto [i, input] : llvm::enumerate(inputs)) {
    Expected<Tensor> argument = readInput(input, type.getInput(i));
    if (!argument)
      return createStringError("argument " + Twine(i) + ": " +
                               llvm::toString(argument.takeError()));
    arguments.push_back(std::move(*argument));
  }

  options.shapeFunctions = false;
  Expected<std::string> object =
      compile(source.getModule(), options, CodeFormat::Object);
  if (!object)
    return object.takeError();
  Expected<std::shared_ptr<const TkLibrary>> library = loadObject(
      *object, getSharedRuntime(options.target), findLinkerFile("libgcc.a"));
  if (!library)
    return library.takeError();

  Caller caller((*library)->functions[0], arguments);
  if (repeat > 0)
    if (Error error = time(caller, arguments, entry->donated))
      return error;
  if (Error error = printsStats ? callAndCount(caller) : caller.call())
    return error;
  return report(caller, type.getResults(), path);
}

int main(int argc, char **argv) {
  CompileOptions options;
  return runTool(argc, argv, "Compiles a tk program in memory and runs it\n",
                 options, run);
}
