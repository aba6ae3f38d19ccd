//===- DLPack.h - What DLPack 1.x adds to tk/CInterface.h ---------*- C -*-===//

#ifndef TK_PYTHON_DLPACK_H
#define TK_PYTHON_DLPACK_H

#include "tk/CInterface.h"

enum { kDLPackMajorVersion = 1 };
enum { kReadOnlyFlag = 1, kCopiedFlag = 2 };

/// DLManagedTensorVersioned.
typedef struct VersionedTensor {
  uint32_t major, minor;
  void *manager;
  void (*deleter)(struct VersionedTensor *self);
  uint64_t flags;
  DLTensor tensor;
} VersionedTensor;

/// The start of DLPackExchangeAPI.
typedef struct ExchangeApi {
  uint32_t major, minor;
  const void *olderApi;
  const void *allocate, *exportManaged, *importManaged;
  /// Fills in a tensor that borrows from `object`, or raises. May be null.
  int (*describe)(void *object, DLTensor *tensor);
} ExchangeApi;

#endif // TK_PYTHON_DLPACK_H
