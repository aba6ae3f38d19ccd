// Holds tk's declarations to jaxlib's header, and stands in for XLA on a GPU.

#include "XlaABI.h"

#include "xla/ffi/api/c_api.h"

#include <stdio.h>
#include <string.h>

#define SAME(OURS, THEIRS) _Static_assert((int)(OURS) == (int)(THEIRS), #OURS)

#define FIELD(OURS, NAME, THEIRS, THEIR_NAME)                                  \
  SAME(offsetof(OURS, NAME), offsetof(XLA_FFI_##THEIRS, THEIR_NAME));          \
  SAME(sizeof((OURS){0}.NAME), sizeof((XLA_FFI_##THEIRS){0}.THEIR_NAME))

/// XLA checks the size of what a handler makes.
#define MADE(OURS, THEIRS) SAME(sizeof(OURS), sizeof(XLA_FFI_##THEIRS))

SAME(kXlaMajorVersion, XLA_FFI_API_MAJOR);
SAME(kXlaMinorVersion, XLA_FFI_API_MINOR);
SAME(kXlaMetadataExtension, XLA_FFI_Extension_Metadata);
SAME(kXlaExecuteStage, XLA_FFI_ExecutionStage_EXECUTE);
SAME(kXlaString, XLA_FFI_AttrType_STRING);
SAME(kXlaInvalidArgument, XLA_FFI_Error_Code_INVALID_ARGUMENT);
SAME(kXlaResourceExhausted, XLA_FFI_Error_Code_RESOURCE_EXHAUSTED);
SAME(kXlaInternal, XLA_FFI_Error_Code_INTERNAL);
SAME(kXlaUnavailable, XLA_FFI_Error_Code_UNAVAILABLE);

#define ELEMENT(NAME) SAME(kXla##NAME, XLA_FFI_DataType_##NAME)
SAME(kXlaPred, XLA_FFI_DataType_PRED);
ELEMENT(S8);
ELEMENT(S16);
ELEMENT(S32);
ELEMENT(S64);
ELEMENT(U8);
ELEMENT(U16);
ELEMENT(U32);
ELEMENT(U64);
ELEMENT(F16);
ELEMENT(F32);
ELEMENT(F64);
ELEMENT(BF16);
ELEMENT(C64);
ELEMENT(C128);

MADE(XlaVersion, Api_Version);
FIELD(XlaVersion, header.size, Api_Version, struct_size);
FIELD(XlaVersion, major, Api_Version, major_version);
FIELD(XlaVersion, minor, Api_Version, minor_version);
FIELD(XlaMetadata, version, Metadata, api_version);
FIELD(XlaMetadata, traits, Metadata, traits);
FIELD(XlaExtension, type, Metadata_Extension, extension_base.type);
FIELD(XlaExtension, metadata, Metadata_Extension, metadata);
FIELD(XlaBuffer, element, Buffer, dtype);
FIELD(XlaBuffer, data, Buffer, data);
FIELD(XlaBuffer, rank, Buffer, rank);
FIELD(XlaBuffer, shape, Buffer, dims);
FIELD(XlaBuffers, count, Args, size);
FIELD(XlaBuffers, items, Args, args);
FIELD(XlaBuffers, count, Rets, size);
FIELD(XlaBuffers, items, Rets, rets);
FIELD(XlaString, data, ByteSpan, ptr);
FIELD(XlaString, length, ByteSpan, len);
FIELD(XlaAttributes, count, Attrs, size);
FIELD(XlaAttributes, types, Attrs, types);
FIELD(XlaAttributes, names, Attrs, names);
FIELD(XlaAttributes, values, Attrs, attrs);
MADE(XlaNewError, Error_Create_Args);
FIELD(XlaNewError, message, Error_Create_Args, message);
FIELD(XlaNewError, code, Error_Create_Args, errc);
MADE(XlaOldError, Error_Destroy_Args);
FIELD(XlaOldError, error, Error_Destroy_Args, error);
MADE(XlaStream, Stream_Get_Args);
FIELD(XlaStream, context, Stream_Get_Args, ctx);
FIELD(XlaStream, stream, Stream_Get_Args, stream);
MADE(XlaTask, ThreadPool_Schedule_Args);
FIELD(XlaTask, context, ThreadPool_Schedule_Args, ctx);
FIELD(XlaTask, run, ThreadPool_Schedule_Args, task);
FIELD(XlaTask, closure, ThreadPool_Schedule_Args, data);
MADE(XlaThreadCount, ThreadPool_NumThreads_Args);
FIELD(XlaThreadCount, context, ThreadPool_NumThreads_Args, ctx);
FIELD(XlaThreadCount, count, ThreadPool_NumThreads_Args, num_threads);
MADE(XlaDevice, DeviceOrdinal_Get_Args);
FIELD(XlaDevice, context, DeviceOrdinal_Get_Args, ctx);
FIELD(XlaDevice, ordinal, DeviceOrdinal_Get_Args, device_ordinal);
FIELD(XlaApi, createError, Api, XLA_FFI_Error_Create);
FIELD(XlaApi, destroyError, Api, XLA_FFI_Error_Destroy);
FIELD(XlaApi, getStream, Api, XLA_FFI_Stream_Get);
FIELD(XlaApi, schedule, Api, XLA_FFI_ThreadPool_Schedule);
FIELD(XlaApi, countThreads, Api, XLA_FFI_ThreadPool_NumThreads);
FIELD(XlaApi, getDevice, Api, XLA_FFI_DeviceOrdinal_Get);
FIELD(XlaCall, header.extension, CallFrame, extension_start);
FIELD(XlaCall, api, CallFrame, api);
FIELD(XlaCall, context, CallFrame, ctx);
FIELD(XlaCall, stage, CallFrame, stage);
FIELD(XlaCall, arguments, CallFrame, args);
FIELD(XlaCall, results, CallFrame, rets);
FIELD(XlaCall, attributes, CallFrame, attrs);

static XLA_FFI_Error *createError(XLA_FFI_Error_Create_Args *arguments) {
  static char text[2048];
  snprintf(text, sizeof text, "%d: %s", arguments->errc, arguments->message);
  return (XLA_FFI_Error *)text;
}

static XLA_FFI_Error *getStream(XLA_FFI_Stream_Get_Args *arguments) {
  arguments->stream = (void *)0x5700;
  return NULL;
}

static XLA_FFI_Error *getDevice(XLA_FFI_DeviceOrdinal_Get_Args *arguments) {
  arguments->device_ordinal = 1;
  return NULL;
}

/// Runs a program from one vector of floats to another. Returns any error.
const char *execute(XLA_FFI_Handler *handler, const char *program) {
  static _Alignas(64) float x[16], y[16];
  int64_t shape[] = {16};
  XLA_FFI_Buffer argument = {
      .dtype = XLA_FFI_DataType_F32, .data = x, .rank = 1, .dims = shape};
  XLA_FFI_Buffer result = argument;
  result.data = y;
  XLA_FFI_ByteSpan name = {"program", 7}, text = {program, strlen(program)};
  XLA_FFI_Api api = {.XLA_FFI_Error_Create = createError,
                     .XLA_FFI_Stream_Get = getStream,
                     .XLA_FFI_DeviceOrdinal_Get = getDevice};
  return (const char *)handler(&(XLA_FFI_CallFrame){
      .api = &api,
      .stage = XLA_FFI_ExecutionStage_EXECUTE,
      .args = {.size = 1, .args = (void *[]){&argument}},
      .rets = {.size = 1, .rets = (void *[]){&result}},
      .attrs = {.size = 1,
                .types = (XLA_FFI_AttrType[]){XLA_FFI_AttrType_STRING},
                .names = (XLA_FFI_ByteSpan *[]){&name},
                .attrs = (void *[]){&text}}});
}
