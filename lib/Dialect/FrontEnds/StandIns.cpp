//===- StandIns.cpp - The dialects of front ends --------------------------===//
//
// MLIR's own way to read unknown ops is a switch on the whole context, under
// which a misspelt op of any dialect passes. A stand-in opens one namespace.
//
//===----------------------------------------------------------------------===//

#include "tk/Dialect/FrontEnds/StandIns.h"

#include "TmTensorSyntax.h"
#include "mlir/IR/DialectImplementation.h"

using namespace mlir;
using namespace mlir::tk;

namespace {
struct FrontEnd {
  StringLiteral dialect, advice;
  std::optional<Dialect::ParseOpHook> (*getParser)(StringRef op) = nullptr;
};
} // namespace

static constexpr StringLiteral kLegalize =
    "convert StableHLO first, with 'python -m tk_mlir.stablehlo in.mlir -o "
    "out.mlir' or tk_mlir.stablehlo.to_tk";

static constexpr FrontEnd kFrontEnds[] = {
    {"chlo", kLegalize},
    {"sdy", kLegalize},
    {"stablehlo", kLegalize},
    {"vhlo", kLegalize},
    {"torch", "export from torch-mlir with output_type=\"linalg-on-tensors\""},
    {"tm_tensor", "run --convert-tm-tensor-to-tk first", getTmTensorParser}};

namespace {
/// A context tells dialects apart by their classes, so each needs its own.
template <size_t Row>
class StandIn : public Dialect {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(StandIn)

  explicit StandIn(MLIRContext *context)
      : Dialect(getDialectNamespace(), context, TypeID::get<StandIn>()) {
    allowUnknownOperations();
    allowUnknownTypes();
  }

  static StringRef getDialectNamespace() { return kFrontEnds[Row].dialect; }

  Attribute parseAttribute(DialectAsmParser &parser, Type type) const final {
    return OpaqueAttr::get(StringAttr::get(getContext(), getNamespace()),
                           parser.getFullSymbolSpec(),
                           type ? type : NoneType::get(getContext()));
  }

  std::optional<ParseOpHook> getParseOperationHook(StringRef op) const final {
    if (kFrontEnds[Row].getParser)
      return kFrontEnds[Row].getParser(op);
    return ParseOpHook(refuse);
  }

private:
  static ParseResult refuse(OpAsmParser &parser, OperationState &) {
    return parser.emitError(parser.getNameLoc(), "is not supported by tk; ")
           << kFrontEnds[Row].advice;
  }
};
} // namespace

template <size_t... Rows>
static void insertMissing(DialectRegistry &registry,
                          std::index_sequence<Rows...>) {
  ((registry.getDialectAllocator(kFrontEnds[Rows].dialect)
        ? void()
        : registry.insert<StandIn<Rows>>()),
   ...);
}

void tk::registerFrontEndStandIns(DialectRegistry &registry) {
  insertMissing(registry, std::make_index_sequence<std::size(kFrontEnds)>());
}

StringRef tk::getImportAdvice(StringRef dialect) {
  for (const FrontEnd &frontEnd : kFrontEnds)
    if (frontEnd.dialect == dialect)
      return frontEnd.advice;
  return "";
}
