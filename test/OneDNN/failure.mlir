// DEFINE: %{run} = not tk-run %s --target=onednn \
// DEFINE:   --input='dense<0.0> : tensor<400x400xf32>' 2>&1
// RUN: mkdir -p %t && cd %t && c++ -shared -fPIC %S/Inputs/fail.cpp -o fail.so
// RUN: env LD_PRELOAD=./fail.so FAILURE=status %{run} | FileCheck %s
// RUN: env LD_PRELOAD=./fail.so FAILURE=exception %{run} \
// RUN:   | FileCheck %s --check-prefix=EXCEPTION

// CHECK: error: {{.*}}oneDNN: could not execute a primitive (out_of_memory)
// EXCEPTION: error: {{.*}}oneDNN: too long (runtime_error)
func.func @main(%x: tensor<400x400xf32>) -> tensor<400x400xf32> {
  %y = tk.softmax %x axis(1) : tensor<400x400xf32>
  return %y : tensor<400x400xf32>
}
