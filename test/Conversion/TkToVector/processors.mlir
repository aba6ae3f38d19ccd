// The vector width comes from the processor. Rows take four vectors at a time.

// DEFINE: %{lower} = tk-opt %s --convert-tk-to-vector
// RUN: %{lower}="triple=x86_64-linux-gnu chip=x86-64" | FileCheck %s -DLANES=16
// RUN: %{lower}="triple=x86_64-linux-gnu chip=haswell" | FileCheck %s -DLANES=32
// RUN: %{lower}="triple=x86_64-linux-gnu chip=znver4" | FileCheck %s -DLANES=64
// RUN: %{lower}="triple=aarch64-linux-gnu chip=neoverse-n1" | FileCheck %s -DLANES=16
// RUN: not %{lower}="chip=pentium9" 2>&1 | FileCheck %s --check-prefix=UNKNOWN

// UNKNOWN: unknown processor 'pentium9'

// CHECK-LABEL: @softmax
// CHECK: scf.parallel
// CHECK: vector.load {{.*}} vector<[[LANES]]xf32>
// CHECK-NOT: math.exp
// CHECK-NOT: tk.
func.func @softmax(%x: tensor<256x1024xf32>) -> tensor<256x1024xf32> {
  %y = tk.softmax %x axis(1) : tensor<256x1024xf32>
  return %y : tensor<256x1024xf32>
}
