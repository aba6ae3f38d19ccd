// No processor has both AVX-512 FP16 and XOP, so at least one of these is
// refused.

// REQUIRES: x86_64
// RUN: tk-run %s --chip=sapphirerapids 2> %t && tk-run %s --chip=bdver2 2> %t || true
// RUN: FileCheck %s --input-file=%t
// CHECK: error: the program was compiled for {{sapphirerapids|bdver2}}, but this processor lacks {{.*(avx512fp16|xop)}}

func.func @main() {
  return
}
