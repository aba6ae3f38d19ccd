//===- XlaABI.h - The part of XLA's FFI that tk uses --------------*- C -*-===//
//
// Declared here, so that building tk needs no jaxlib. XLA refuses a handler
// whose version it no longer serves, and test/Jax/Ops/Inputs/xla.c holds each
// field and number to jaxlib's xla/ffi/api/c_api.h.
//
// A structure that XLA makes may go on past the last field that is named.
//
//===----------------------------------------------------------------------===//

#ifndef TK_PYTHON_XLAABI_H
#define TK_PYTHON_XLAABI_H

#include <stddef.h>
#include <stdint.h>

enum { kXlaMajorVersion = 0, kXlaMinorVersion = 3 };
enum { kXlaMetadataExtension = 1, kXlaExecuteStage = 3, kXlaString = 4 };
enum {
  kXlaInvalidArgument = 3,
  kXlaResourceExhausted = 8,
  kXlaInternal = 13,
  kXlaUnavailable = 14,
};
enum {
  kXlaPred = 1,
  kXlaS8,
  kXlaS16,
  kXlaS32,
  kXlaS64,
  kXlaU8,
  kXlaU16,
  kXlaU32,
  kXlaU64,
  kXlaF16,
  kXlaF32,
  kXlaF64,
  kXlaC64 = 15,
  kXlaBF16,
  kXlaC128 = 18,
};

typedef struct XlaError XlaError;
typedef struct XlaContext XlaContext;

/// How nearly every structure starts.
typedef struct XlaHeader {
  size_t size;
  struct XlaExtension *extension;
} XlaHeader;

typedef struct XlaVersion {
  XlaHeader header;
  int major, minor;
} XlaVersion;

typedef struct XlaMetadata {
  size_t size;
  XlaVersion version;
  uint32_t traits;
} XlaMetadata;

typedef struct XlaExtension {
  size_t size;
  int type;
  struct XlaExtension *next;
  /// If the type is kXlaMetadataExtension.
  XlaMetadata *metadata;
} XlaExtension;

typedef struct XlaBuffer {
  XlaHeader header;
  int element;
  void *data;
  int64_t rank;
  int64_t *shape;
} XlaBuffer;

typedef struct XlaBuffers {
  XlaHeader header;
  int64_t count;
  const int *types;
  const XlaBuffer *const *items;
} XlaBuffers;

/// Not terminated.
typedef struct XlaString {
  const char *data;
  size_t length;
} XlaString;

typedef struct XlaAttributes {
  XlaHeader header;
  int64_t count;
  const int *types;
  const XlaString *const *names;
  const void *const *values;
} XlaAttributes;

typedef struct XlaNewError {
  XlaHeader header;
  const char *message;
  int code;
} XlaNewError;

typedef struct XlaOldError {
  XlaHeader header;
  XlaError *error;
} XlaOldError;

typedef struct XlaStream {
  XlaHeader header;
  XlaContext *context;
  void *stream;
} XlaStream;

typedef struct XlaTask {
  XlaHeader header;
  XlaContext *context;
  void (*run)(void *closure);
  void *closure;
} XlaTask;

typedef struct XlaThreadCount {
  XlaHeader header;
  XlaContext *context;
  int64_t *count;
} XlaThreadCount;

typedef struct XlaDevice {
  XlaHeader header;
  XlaContext *context;
  int32_t ordinal;
} XlaDevice;

/// A function returns null, or an error that its caller then owns.
typedef struct XlaApi {
  XlaHeader header;
  XlaVersion version;
  void *unused0;
  XlaError *(*createError)(XlaNewError *);
  void *unused1;
  void (*destroyError)(XlaOldError *);
  void *unused2;
  XlaError *(*getStream)(XlaStream *);
  void *unused3[6];
  XlaError *(*schedule)(XlaTask *);
  XlaError *(*countThreads)(XlaThreadCount *);
  void *unused4[4];
  XlaError *(*getDevice)(XlaDevice *);
} XlaApi;

typedef struct XlaCall {
  XlaHeader header;
  const XlaApi *api;
  XlaContext *context;
  int stage;
  XlaBuffers arguments, results;
  XlaAttributes attributes;
} XlaCall;

/// A structure of `type`, with its header filled in.
#define XLA_STRUCT(type, ...) ((type){{sizeof(type), NULL}, __VA_ARGS__})

#endif // TK_PYTHON_XLAABI_H
