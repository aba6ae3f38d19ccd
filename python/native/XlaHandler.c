//===- XlaHandler.c - Running a function on XLA's buffers -----------------===//

#include "Native.h"
#include "Xla.h"

static const DLDataType elementTypes[] = {
    [kXlaPred] = {kDLBool, 8, 1},      [kXlaS8] = {kDLInt, 8, 1},
    [kXlaS16] = {kDLInt, 16, 1},       [kXlaS32] = {kDLInt, 32, 1},
    [kXlaS64] = {kDLInt, 64, 1},       [kXlaU8] = {kDLUInt, 8, 1},
    [kXlaU16] = {kDLUInt, 16, 1},      [kXlaU32] = {kDLUInt, 32, 1},
    [kXlaU64] = {kDLUInt, 64, 1},      [kXlaF16] = {kDLFloat, 16, 1},
    [kXlaF32] = {kDLFloat, 32, 1},     [kXlaF64] = {kDLFloat, 64, 1},
    [kXlaBF16] = {kDLBfloat, 16, 1},   [kXlaC64] = {kDLComplex, 64, 1},
    [kXlaC128] = {kDLComplex, 128, 1},
};

static const int errorCodes[] = {
    [TK_INVALID_ARGUMENT] = kXlaInvalidArgument,
    [TK_CHECK_FAILED] = kXlaInvalidArgument,
    [TK_OUT_OF_MEMORY] = kXlaResourceExhausted,
    [TK_UNAVAILABLE] = kXlaUnavailable,
    [TK_DEVICE_ERROR] = kXlaInternal,
};

static XlaError *fail(const XlaCall *call, TkStatus status,
                      const char *message) {
  return call->api->createError(
      &XLA_STRUCT(XlaNewError, message, errorCodes[status]));
}

/// An element type that tk lacks gets no bits, which the runtime refuses.
static DLTensor describe(const XlaBuffer *buffer, DLDevice device) {
  DLTensor tensor = {.data = buffer->data,
                     .device = device,
                     .ndim = (int32_t)buffer->rank,
                     .shape = buffer->shape};
  if ((size_t)buffer->element < sizeof elementTypes / sizeof *elementTypes)
    tensor.dtype = elementTypes[buffer->element];
  return tensor;
}

/// Whether XLA has given this result the buffer of a donated argument.
static bool isDonor(const XlaCall *call, const TkFunction *function,
                    const DLTensor *output) {
  for (uint32_t i = 0; i < function->num_arguments; ++i)
    if (function->arguments[i].flags & TK_DONATED &&
        call->arguments.items[i]->data == output->data)
      return true;
  return false;
}

static XlaError *run(const XlaCall *call, const TkFunction *function,
                     DLDevice device, const TkContext *context) {
  uint32_t numArguments = function->num_arguments;
  uint32_t numResults = function->num_results;
  if (call->arguments.count != numArguments ||
      call->results.count != numResults || numResults == 0)
    return fail(call, TK_INVALID_ARGUMENT,
                "the custom call's buffers are not those of its program");

  DLTensor tensors[numArguments + numResults];
  const DLTensor *given[numArguments + numResults];
  for (uint32_t i = 0; i < numArguments + numResults; ++i) {
    bool isResult = i >= numArguments;
    tensors[i] = describe(isResult ? call->results.items[i - numArguments]
                                   : call->arguments.items[i],
                          device);
    bool isInPlace = isResult && isDonor(call, function, &tensors[i]);
    given[i] = isInPlace ? NULL : &tensors[i];
  }

  DLManagedTensor *results[numResults];
  TkError error;
  TkStatus status = function->library->api->call(
      function, given, given + numArguments, results, context, &error);
  for (uint32_t i = 0; i < numResults; ++i)
    if (results[i])
      results[i]->deleter(results[i]);
  return status ? fail(call, status, error.message) : NULL;
}

static XlaError *runOnCpu(XlaCall *call, const TkFunction *function) {
  TkContext context = sharedContext;
  useXlaThreads(&context, call);
  return run(call, function, (DLDevice){kDLCPU, 0}, &context);
}

static XlaError *runOnCuda(XlaCall *call, const TkFunction *function) {
  XlaStream stream = XLA_STRUCT(XlaStream, call->context, NULL);
  XlaDevice device = XLA_STRUCT(XlaDevice, call->context, 0);
  XlaError *error = call->api->getStream(&stream);
  if (!error)
    error = call->api->getDevice(&device);
  if (error)
    return error;
  TkContext context = sharedContext;
  context.stream = stream.stream;
  return run(call, function, (DLDevice){kDLCUDA, device.ordinal}, &context);
}

static const XlaString *findProgram(const XlaAttributes *attributes) {
  static const char wanted[] = "program";
  for (int64_t i = 0; i < attributes->count; ++i) {
    const XlaString *name = attributes->names[i];
    if (attributes->types[i] == kXlaString && name->length == strlen(wanted) &&
        memcmp(name->data, wanted, name->length) == 0)
      return attributes->values[i];
  }
  return NULL;
}

static XlaError *handle(XlaCall *call, XlaTarget target) {
  const XlaExtension *extension = call->header.extension;
  if (extension && extension->type == kXlaMetadataExtension) {
    extension->metadata->version =
        XLA_STRUCT(XlaVersion, kXlaMajorVersion, kXlaMinorVersion);
    // A call may wait for its stream, so XLA must not record it in a graph.
    extension->metadata->traits = 0;
    return NULL;
  }

  const XlaString *program = findProgram(&call->attributes);
  if (!program)
    return fail(call, TK_INVALID_ARGUMENT, "the custom call has no program");
  TkError error;
  const TkFunction *function = findXlaFunction(*program, target, &error);
  if (!function)
    return fail(call, TK_INVALID_ARGUMENT, error.message);
  if (call->stage != kXlaExecuteStage)
    return NULL;
  return (target == kXlaCpu ? runOnCpu : runOnCuda)(call, function);
}

XlaError *handleXlaCallOnCpu(XlaCall *call) { return handle(call, kXlaCpu); }
XlaError *handleXlaCallOnCuda(XlaCall *call) { return handle(call, kXlaCuda); }
