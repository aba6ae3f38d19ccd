//===- CpuModel.cpp - The facts and thresholds of each CPU ----------------===//

#include "CpuModel.h"

#include "MachineTable.h"
#include "llvm/TargetParser/Triple.h"

using namespace mlir::tk;
using namespace mlir::tk::units;

/// Of 32 registers, as of 16, three quarters hold the sums of a product.
static void use32Registers(CpuModel &model) {
  model.matmulTileRows = 8;
  model.matmulTileVectors = 3;
}

static void useAVX512(CpuModel &model) {
  use32Registers(model);
  model.sparseUnfetchedBytes = 1 * MiB;
  // Masks make a partial vector of columns cheap.
  model.maxOverhangingColumns = 0;
  model.softmaxTransposedLine = 24;
  model.scanInterleavedSteps = 2;
}

/// Where each machine differs from CpuModel.def.
static constexpr MachineRow<CpuModel> kMachines[] = {
    {"avx2", [](CpuModel &) {}},
    {"zen4", useAVX512},
    // Since Sapphire Rapids. Microcode has slowed the gathers of older ones.
    {"xeon",
     [](CpuModel &model) {
       useAVX512(model);
       model.privateCacheBytes = 2 * MiB;
       model.hasSlowSharedCache = true;
       model.hasFastGather = true;
     }},
    {"neoverse", use32Registers},
};

/// LLVM describes no x86 caches, so the instruction set must tell the family.
static llvm::StringRef getNearestMachine(const Processor &processor) {
  if (llvm::Triple(processor.triple).isAArch64())
    return "neoverse";
  if (processor.hasAMX)
    return "xeon";
  return processor.vectorBits == 512 ? "zen4" : "avx2";
}

llvm::Expected<CpuModel> CpuModel::get(const Processor &processor,
                                       llvm::StringRef machine) {
  CpuModel model;
  model.processor = processor;
#define TK_FIELD(name, value, ...) model.name = value;
#include "CpuModel.def"
  return applyRow(kMachines,
                  machine.empty() ? getNearestMachine(processor) : machine,
                  model);
}

llvm::SmallVector<Field> CpuModel::getFields() {
  return {
#define TK_FIELD(name, value, range, bits, meaning)                            \
  {#name, &(name), range, Bits::bits, meaning},
#include "CpuModel.def"
  };
}
