//===- Call.c - The C interface -------------------------------------------===//

#include "Runtime.h"

#include <stdlib.h>
#include <string.h>

static void *devicePools[TK_MAX_DEVICE_POOLS];

static const TkContext defaultContext = {
    .size = sizeof(TkContext),
    .allocate = tkrt_default_allocate,
    .deallocate = tkrt_default_deallocate,
    .num_threads = tkrt_default_num_threads,
    .parallel_for = tkrt_default_parallel_for,
    .device_pools = devicePools,
};

/// Takes from `given` what it has, and the rest from the default context.
static TkStatus setContext(TkCall *call, const TkContext *given) {
  TkContext *context = &call->context;
  if (given && (given->size == 0 || given->size % sizeof(void *) != 0))
    return tkrt_report(call->error, TK_INVALID_ARGUMENT,
                       "the context's size must be sizeof(TkContext)");
  if (given)
    memcpy(context, given,
           given->size < sizeof *context ? given->size : sizeof *context);
  if (!context->allocate != !context->deallocate)
    return tkrt_report(call->error, TK_INVALID_ARGUMENT,
                       "the context needs both allocate and deallocate");
  if (!context->num_threads != !context->parallel_for)
    return tkrt_report(call->error, TK_INVALID_ARGUMENT,
                       "the context needs both num_threads and parallel_for");
  if (!context->allocate) {
    context->allocate = defaultContext.allocate;
    context->deallocate = defaultContext.deallocate;
  }
  if (!context->parallel_for) {
    context->num_threads = defaultContext.num_threads;
    context->parallel_for = defaultContext.parallel_for;
  }
  if (!context->device_pools)
    context->device_pools = defaultContext.device_pools;

  call->threads = context->num_threads(context->pool);
  if (call->threads > 0)
    return TK_OK;
  // The pool may be the default one of another library.
  const char *setting = getenv("TK_NUM_THREADS");
  if (!setting)
    return tkrt_report(call->error, TK_INVALID_ARGUMENT,
                       "the context's pool has no threads");
  return tkrt_report(
      call->error, TK_INVALID_ARGUMENT,
      "TK_NUM_THREADS must be a number from 1 to %d, but is '%s'", kMaxThreads,
      setting);
}

/// Validates the call, then runs `code` unless it is null.
static TkStatus run(TkCall *call, const void *code, const TkContext *context) {
  TkStatus status = tkrt_check_processor(call->function->library, call->error);
  if (!status)
    status = setContext(call, context);
  if (!status)
    status = tkrt_validate(call);
  if (status || !code)
    return status;

  pthread_mutex_init(&call->lock, NULL);
  atomic_init(&call->failedIteration, INT64_MAX);
  uint64_t hostMode = tkrt_enter_code();
  TkScope scope = {.iteration = -1, .call = call};
  const TkBackend *backend = backendOf(call->function->library);
  if (backend)
    backend->run(&scope, (TkEntry)code);
  else
    ((TkEntry)code)(&scope);
  tkrt_leave_code(hostMode);
  tkrt_free_live_blocks(call);
  pthread_mutex_destroy(&call->lock);
  return call->status;
}

static TkStatus callFunction(const TkFunction *function,
                             const DLTensor *const *arguments,
                             const DLTensor *const *outputs,
                             DLManagedTensor **results,
                             const TkContext *context, TkError *error) {
  TkError ignored;
  TkCall call = {.function = function,
                 .arguments = arguments,
                 .outputs = outputs,
                 .results = results,
                 .error = error ? error : &ignored};
  uint32_t count = results ? function->num_results : 0;
  for (uint32_t i = 0; i < count; ++i)
    results[i] = NULL;

  TkStatus status = run(&call, function->code, context);
  for (uint32_t i = 0; status && i < count; ++i) {
    if (results[i])
      results[i]->deleter(results[i]);
    results[i] = NULL;
  }
  return status;
}

static TkStatus findResultShapes(const TkFunction *function,
                                 const DLTensor *const *arguments,
                                 int64_t *const *shapes,
                                 const TkContext *context, TkError *error) {
  for (uint32_t i = 0; i < function->num_results; ++i) {
    const TkType *type = &function->results[i];
    if (!shapes || (type->rank > 0 && !shapes[i]))
      return tkrt_report(error, TK_INVALID_ARGUMENT,
                         "no room for the shape of result %u of '%s'", i,
                         function->name);
    // Only a function with a dynamic size has shape code.
    for (int32_t dimension = 0; dimension < type->rank; ++dimension)
      shapes[i][dimension] = type->shape[dimension];
  }
  TkError ignored;
  TkCall call = {.function = function,
                 .arguments = arguments,
                 .shapes = shapes,
                 .error = error ? error : &ignored};
  return run(&call, function->shape_code, context);
}

const TkApi tkrt_api = {
    .check = tkrt_check_processor,
    .call = callFunction,
    .result_shapes = findResultShapes,
    .default_context = &defaultContext,
};

void *tkrt_argument_data(TkScope *scope, int64_t argument) {
  if (scope->call->deviceMemory)
    return scope->call->deviceMemory->argument(scope, argument);
  return dataOf(scope->call->arguments[argument]);
}

int64_t tkrt_argument_size(TkScope *scope, int64_t argument,
                           int64_t dimension) {
  return scope->call->arguments[argument]->shape[dimension];
}
