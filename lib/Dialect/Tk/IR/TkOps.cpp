//===- TkOps.cpp - What the generated code of the ops calls ---------------===//

#include "tk/Dialect/Tk/IR/TkOps.h"

#include "KernelBody.h"
#include "Slicer.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

using namespace mlir;
using namespace mlir::tk;

using UnresolvedOperand = OpAsmParser::UnresolvedOperand;

/// custom<Keyword>: an enum attribute as a bare word, such as `add`.
template <typename EnumAttr>
static ParseResult parseKeyword(OpAsmParser &parser, EnumAttr &attr) {
  auto value = FieldParser<decltype(attr.getValue())>::parse(parser);
  if (failed(value))
    return failure();
  attr = EnumAttr::get(parser.getContext(), *value);
  return success();
}

template <typename EnumAttr>
static void printKeyword(OpAsmPrinter &printer, Operation *, EnumAttr attr) {
  printer << stringifyEnum(attr.getValue());
}

/// custom<Axis>: `-1`, or `%axis : i64`.
static ParseResult parseAxis(OpAsmParser &parser, IntegerAttr &constant,
                             std::optional<UnresolvedOperand> &value,
                             Type &type) {
  UnresolvedOperand operand;
  OptionalParseResult parsed = parser.parseOptionalOperand(operand);
  if (!parsed.has_value())
    return parser.parseAttribute(
        constant, parser.getBuilder().getIntegerType(64, /*isSigned=*/true));
  value = operand;
  return failure(failed(*parsed) || parser.parseColonType(type));
}

static void printAxis(OpAsmPrinter &printer, Operation *, IntegerAttr constant,
                      Value value, Type type) {
  if (value)
    printer << value << " : " << type;
  else
    printer << constant.getSInt();
}

/// custom<Count>: `count(8)`, `count(%n)`, or nothing.
static ParseResult parseCount(OpAsmParser &parser, IntegerAttr &constant,
                              std::optional<UnresolvedOperand> &value) {
  if (parser.parseOptionalKeyword("count"))
    return success();
  if (parser.parseLParen())
    return failure();
  UnresolvedOperand operand;
  OptionalParseResult parsed = parser.parseOptionalOperand(operand);
  if (parsed.has_value())
    value = operand;
  else
    parsed = parser.parseAttribute(
        constant, parser.getBuilder().getIntegerType(64, /*isSigned=*/true));
  return failure(failed(*parsed) || parser.parseRParen());
}

static void printCount(OpAsmPrinter &printer, Operation *, IntegerAttr constant,
                       Value value) {
  if (value)
    printer << " count(" << value << ')';
  else if (constant)
    printer << " count(" << constant.getSInt() << ')';
}

/// custom<SharedTypes>: one list of types, for both operands and results.
static ParseResult parseSharedTypes(OpAsmParser &parser,
                                    SmallVectorImpl<Type> &operands,
                                    SmallVectorImpl<Type> &results) {
  if (parser.parseTypeList(operands))
    return failure();
  results = operands;
  return success();
}

static void printSharedTypes(OpAsmPrinter &printer, Operation *,
                             TypeRange operands, TypeRange) {
  printer << operands;
}

/// custom<Combiner>: `(%a: f32, %b: f32) { ... }`, as in linalg.reduce.
static ParseResult parseCombiner(OpAsmParser &parser, Region &region) {
  SmallVector<OpAsmParser::Argument> arguments;
  return failure(parser.parseArgumentList(arguments,
                                          OpAsmParser::Delimiter::Paren,
                                          /*allowType=*/true) ||
                 parser.parseRegion(region, arguments));
}

static void printCombiner(OpAsmPrinter &printer, Operation *, Region &region) {
  printer << '(';
  llvm::interleaveComma(region.getArguments(), printer, [&](BlockArgument arg) {
    printer.printRegionArgument(arg);
  });
  printer << ") ";
  printer.printRegion(region, /*printEntryBlockArgs=*/false);
}

/// custom<SparseOperands>: `(%structure..., %values)`.
static ParseResult
parseSparseOperands(OpAsmParser &parser,
                    SmallVectorImpl<UnresolvedOperand> &structure,
                    UnresolvedOperand &values) {
  SMLoc loc = parser.getCurrentLocation();
  if (parser.parseOperandList(structure, OpAsmParser::Delimiter::Paren))
    return failure();
  if (structure.empty())
    return parser.emitError(loc, "expected the sparse matrix's tensors");
  values = structure.pop_back_val();
  return success();
}

static void printSparseOperands(OpAsmPrinter &printer, Operation *,
                                OperandRange structure, Value values) {
  printer << '(' << structure << ", " << values << ')';
}

/// custom<SparseTypes>: `(structure..., values, dense)`.
static ParseResult parseSparseTypes(OpAsmParser &parser,
                                    SmallVectorImpl<Type> &structure,
                                    Type &values, Type &dense) {
  SMLoc loc = parser.getCurrentLocation();
  if (parser.parseLParen() || parser.parseTypeList(structure) ||
      parser.parseRParen())
    return failure();
  if (structure.size() < 2)
    return parser.emitError(loc, "expected a type for each tensor operand");
  dense = structure.pop_back_val();
  values = structure.pop_back_val();
  return success();
}

static void printSparseTypes(OpAsmPrinter &printer, Operation *,
                             TypeRange structure, Type values, Type dense) {
  printer << '(' << structure << ", " << values << ", " << dense << ')';
}

/// custom<Bodies>: `reads(%x : tensor<4xf32>) by [#map] { ... } writes() ...`.
static ParseResult
parseBodies(OpAsmParser &parser, SmallVectorImpl<UnresolvedOperand> &inputs,
            SmallVectorImpl<Type> &types, ArrayAttr &maps,
            SmallVectorImpl<std::unique_ptr<Region>> &bodies) {
  SmallVector<Attribute> lists;
  StringRef verb;
  while (succeeded(parser.parseOptionalKeyword(&verb, {"reads", "writes"}))) {
    if (parser.parseLParen() || parser.parseOperandList(inputs) ||
        parser.parseOptionalColonTypeList(types) || parser.parseRParen() ||
        parser.parseKeyword("by") ||
        parser.parseAttribute(lists.emplace_back()) ||
        parser.parseRegion(*bodies.emplace_back(std::make_unique<Region>())))
      return failure();
  }
  maps = parser.getBuilder().getArrayAttr(lists);
  return success();
}

static void printBodies(OpAsmPrinter &printer, Operation *op, OperandRange,
                        TypeRange, ArrayAttr maps, MutableArrayRef<Region>) {
  auto printBody = [&](KernelBody body) {
    printer << (body.getRole().kind == BodyRole::Writer ? "writes(" : "reads(");
    if (OperandRange values = body.getValues(); !values.empty())
      printer << values << " : " << values.getTypes();
    printer << ") by " << maps[body.getNumber()] << ' ';
    printer.printRegion(body.getRegion());
  };
  llvm::interleave(KernelBody::getAll(cast<KernelOpInterface>(op)), printer,
                   printBody, " ");
}

static void
getKernelEffects(KernelOpInterface op,
                 SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  for (OpOperand &operand : op->getOpOperands()) {
    if (!isa<MemRefType>(operand.get().getType()))
      continue;
    bool isInit = cast<DestinationStyleOpInterface>(*op).isDpsInit(&operand);
    if (!isInit || op.readsInit())
      effects.emplace_back(MemoryEffects::Read::get(), &operand);
    if (isInit)
      effects.emplace_back(MemoryEffects::Write::get(), &operand);
  }
}

/// The regions run any number of times, and no value flows along an edge.
/// Deallocation refuses an op with two regions that does not say so.
static void getKernelSuccessors(Operation *op,
                                SmallVectorImpl<RegionSuccessor> &successors) {
  for (Region &region : op->getRegions())
    successors.emplace_back(&region);
  successors.emplace_back(op, op->getResults().take_front(0));
}

#include "tk/Dialect/Tk/IR/TensorOpInterface.cpp.inc"

#define GET_OP_CLASSES
#include "tk/Dialect/Tk/IR/TkOps.cpp.inc"

void TkDialect::registerOps() {
  addOperations<
#define GET_OP_LIST
#include "tk/Dialect/Tk/IR/TkOps.cpp.inc"
      >();
}
