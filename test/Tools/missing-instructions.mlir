// No processor has both AVX-512 FP16 and XOP, so at least one of these fails,
// and neither with a signal.

// REQUIRES: x86_64
// RUN: bash -c 'tk-run %s --chip=sapphirerapids && tk-run %s --chip=bdver2; test $? = 1' 2>&1 | FileCheck %s
// CHECK: error: the program was compiled for {{sapphirerapids|bdver2}}, but this processor lacks {{.*(avx512fp16|xop)}}

func.func @main() {
  return
}
