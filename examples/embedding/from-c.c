//===- from-c.c - tk through MLIR's C API ---------------------------------===//

#include "mlir-c/Pass.h"
#include "tk-c/Registration.h"

#include <stdio.h>

static void print(MlirStringRef text, void *file) {
  fwrite(text.data, 1, text.length, file);
}

int main(void) {
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  mlirTkRegisterAll(registry);
  MlirContext context = mlirContextCreateWithRegistry(registry, false);
  mlirDialectHandleLoadDialect(mlirGetDialectHandle__tk__(), context);

  const char *text = "func.func @sums(%x: tensor<8xi32>) -> tensor<8xi32> {"
                     "  %y = tk.scan add %x axis(0) : tensor<8xi32>"
                     "  return %y : tensor<8xi32>"
                     "}";
  MlirModule module =
      mlirModuleCreateParse(context, mlirStringRefCreateFromCString(text));
  MlirOperation program = mlirModuleGetOperation(module);

  MlirPassManager pm = mlirPassManagerCreate(context);
  bool done = mlirLogicalResultIsSuccess(mlirOpPassManagerAddPipeline(
                  mlirPassManagerGetAsOpPassManager(pm),
                  mlirStringRefCreateFromCString("convert-tk-to-vector"), print,
                  stderr)) &&
              mlirLogicalResultIsSuccess(mlirPassManagerRunOnOp(pm, program));
  if (done)
    mlirOperationPrint(program, print, stdout);

  mlirPassManagerDestroy(pm);
  mlirModuleDestroy(module);
  mlirContextDestroy(context);
  mlirDialectRegistryDestroy(registry);
  return !done;
}
