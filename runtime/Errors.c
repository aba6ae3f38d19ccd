//===- Errors.c - Messages, and failing a running call --------------------===//

#include "Runtime.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static void appendList(TkError *text, const char *format, va_list values) {
  size_t length = strlen(text->message);
  vsnprintf(text->message + length, sizeof text->message - length, format,
            values);
}

void tkrt_append(TkError *text, const char *format, ...) {
  va_list values;
  va_start(values, format);
  appendList(text, format, values);
  va_end(values);
}

TkStatus tkrt_report(TkError *error, TkStatus status, const char *format, ...) {
  if (!error)
    return status;
  error->message[0] = '\0';
  va_list values;
  va_start(values, format);
  appendList(error, format, values);
  va_end(values);
  return status;
}

static void appendElementType(TkError *text, DLDataType dtype) {
  switch (dtype.code) {
  case kDLInt:
    tkrt_append(text, "i%d", dtype.bits);
    break;
  case kDLUInt:
    tkrt_append(text, "ui%d", dtype.bits);
    break;
  case kDLFloat:
    tkrt_append(text, "f%d", dtype.bits);
    break;
  case kDLBfloat:
    tkrt_append(text, "bf%d", dtype.bits);
    break;
  case kDLComplex:
    tkrt_append(text, "complex<f%d>", dtype.bits / 2);
    break;
  case kDLBool:
    tkrt_append(text, "i1");
    break;
  default:
    tkrt_append(text, "(DLPack type code %d)", dtype.code);
    break;
  }
}

void tkrt_append_type(TkError *text, DLDataType dtype, int32_t rank,
                      const int64_t *shape) {
  tkrt_append(text, "tensor<");
  for (int32_t i = 0; i < rank; ++i) {
    if (shape[i] == TK_DYNAMIC)
      tkrt_append(text, "?x");
    else
      tkrt_append(text, "%" PRId64 "x", shape[i]);
  }
  appendElementType(text, dtype);
  if (dtype.lanes != 1)
    tkrt_append(text, " in %d lanes", dtype.lanes);
  tkrt_append(text, ">");
}

void tkrt_forward_failure(TkScope *scope, const TkReport *failure) {
  if (failure)
    tkrt_abandon(scope, failure->status, &failure->error);
}

void tkrt_abandon(TkScope *scope, TkStatus status, const TkError *error) {
  TkCall *call = scope->call;
  scope->failed = true;
  pthread_mutex_lock(&call->lock);
  if (scope->iteration < call->failedIteration) {
    call->failedIteration = scope->iteration;
    call->status = status;
    *call->error = *error;
  }
  pthread_mutex_unlock(&call->lock);
}

void tkrt_format_check(TkError *error, const char *message, int64_t count,
                       const int64_t *values) {
  error->message[0] = '\0';
  for (int64_t i = 0; i < count; ++i) {
    const char *placeholder = strstr(message, "{}");
    tkrt_append(error, "%.*s%" PRId64, (int)(placeholder - message), message,
                values[i]);
    message = placeholder + 2;
  }
  tkrt_append(error, "%s", message);
}

void tkrt_fail(TkScope *scope, const char *message, int64_t count, ...) {
  int64_t values[count + 1];
  va_list list;
  va_start(list, count);
  for (int64_t i = 0; i < count; ++i)
    values[i] = va_arg(list, int64_t);
  va_end(list);

  TkError error;
  tkrt_format_check(&error, message, count, values);
  tkrt_abandon(scope, TK_CHECK_FAILED, &error);
}
