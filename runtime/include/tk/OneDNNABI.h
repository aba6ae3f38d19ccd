//===- OneDNNABI.h - What generated code asks of oneDNN -----------*- C -*-===//
//
// The interface of libTkOneDNNRuntime.so, which is the same for every version
// of oneDNN. Each function works on one tile of f32, on the calling thread
// alone. No size is zero, and every size and stride fits in 32 bits.
//
//===----------------------------------------------------------------------===//

#ifndef TK_ONEDNNABI_H
#define TK_ONEDNNABI_H

#include "tk/RuntimeABI.h"

// NOLINTBEGIN(readability-identifier-naming): these are C names.
#ifdef __cplusplus
extern "C" {
#endif

enum TkOneDNNKind { TkOneDNNSoftmax, TkOneDNNMatmul, TkOneDNNSparseMatmul };

/// 1 if this process may call the function of a TkOneDNNKind, and otherwise 0.
int64_t tkrt_onednn_offers(int64_t kind);

/// Along the middle axis of the row-major [outer, length, inner].
const TkReport *tkrt_onednn_softmax(const float *x, float *y, int64_t outer,
                                    int64_t length, int64_t inner, int64_t log);

/// C += A B, where A is m x k and B is k x n. Each has a stride of 1, which in
/// C is that of the columns.
const TkReport *tkrt_onednn_matmul(const float *a, const float *b, float *c,
                                   int64_t m, int64_t n, int64_t k,
                                   int64_t aRowStride, int64_t aColumnStride,
                                   int64_t bRowStride, int64_t bColumnStride,
                                   int64_t cRowStride);

/// C = A B, where A is m rows of a valid CSR matrix that has `entries` in all.
const TkReport *tkrt_onednn_sparse_matmul(const int32_t *offsets,
                                          const int32_t *columns,
                                          const float *values, const float *b,
                                          float *c, int64_t m, int64_t n,
                                          int64_t k, int64_t entries);

#ifdef __cplusplus
}
#endif
// NOLINTEND(readability-identifier-naming)

#endif // TK_ONEDNNABI_H
