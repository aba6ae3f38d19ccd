//===- TmTensorSyntax.cpp - The custom form of tm_tensor ------------------===//
//
// All ops but yield are spelled alike, with keywords for some attributes:
//
//   tm_tensor.scan dimension(1) inclusive(true) {others}
//       ins(%x : T) outs(%y, %last : T, U) { region } -> T, U
//
// --convert-tm-tensor-to-tk checks that an op has what it needs.
//
//===----------------------------------------------------------------------===//

#include "TmTensorSyntax.h"

using namespace mlir;

static ParseResult parseAttributes(OpAsmParser &parser, OperationState &op) {
  if (parser.parseOptionalAttrDict(op.attributes))
    return failure();
  StringRef keyword;
  while (succeeded(parser.parseOptionalKeyword(
      &keyword, {"dimension", "inclusive", "unique_indices"}))) {
    Attribute value;
    if (parser.parseLParen() || parser.parseAttribute(value) ||
        parser.parseRParen())
      return failure();
    op.addAttribute(keyword, value);
  }
  return parser.parseOptionalAttrDict(op.attributes);
}

/// (%a, %b : A, B)
static ParseResult parseOperands(OpAsmParser &parser, OperationState &op) {
  SmallVector<OpAsmParser::UnresolvedOperand> operands;
  SmallVector<Type> types;
  SMLoc start = parser.getCurrentLocation();
  return failure(parser.parseLParen() || parser.parseOperandList(operands) ||
                 parser.parseColonTypeList(types) || parser.parseRParen() ||
                 parser.resolveOperands(operands, types, start, op.operands));
}

static ParseResult parseTensorOp(OpAsmParser &parser, OperationState &op) {
  if (parseAttributes(parser, op) ||
      (succeeded(parser.parseOptionalKeyword("ins")) &&
       parseOperands(parser, op)))
    return failure();
  auto inputs = static_cast<int32_t>(op.operands.size());
  if (parser.parseKeyword("outs") || parseOperands(parser, op))
    return failure();
  auto outputs = static_cast<int32_t>(op.operands.size()) - inputs;
  op.addAttribute("operandSegmentSizes",
                  parser.getBuilder().getDenseI32ArrayAttr({inputs, outputs}));

  std::unique_ptr<Region> region;
  OptionalParseResult parsed = parser.parseOptionalRegion(region);
  if (parsed.has_value() && failed(*parsed))
    return failure();
  if (region)
    op.addRegion(std::move(region));
  return failure(succeeded(parser.parseOptionalArrow()) &&
                 parser.parseTypeList(op.types));
}

static ParseResult parseYield(OpAsmParser &parser, OperationState &op) {
  SmallVector<OpAsmParser::UnresolvedOperand> operands;
  SmallVector<Type> types;
  SMLoc start = parser.getCurrentLocation();
  return failure(parser.parseOptionalAttrDict(op.attributes) ||
                 parser.parseOperandList(operands) ||
                 parser.parseOptionalColonTypeList(types) ||
                 parser.resolveOperands(operands, types, start, op.operands));
}

std::optional<Dialect::ParseOpHook> tk::getTmTensorParser(StringRef name) {
  name.consume_front("tm_tensor.");
  if (name == "yield")
    return Dialect::ParseOpHook(parseYield);
  if (llvm::is_contained({"attention", "scan", "scatter", "sort", "topk"},
                         name))
    return Dialect::ParseOpHook(parseTensorOp);
  return std::nullopt;
}
