// RUN: rm -rf %t && mkdir -p %t/bin && cd %t

// Only a library for this target depends on oneDNN.
// RUN: tk-compile %s --target=onednn -o onednn.so
// RUN: llvm-readelf -d onednn.so | FileCheck %s --implicit-check-not=llvm-22
// CHECK: NEEDED{{.*}}libTkOneDNNRuntime.so
// CHECK: RUNPATH{{.*}}[$ORIGIN:
// RUN: tk-compile %s -o cpu.so
// RUN: llvm-readelf -d cpu.so %{build}/bin/tk-run %{build}/bin/tk-compile \
// RUN:   | not grep -i 'NEEDED.*dnn'

// Tools without the runtime beside them, as a build without oneDNN leaves them.
// RUN: cp %{build}/bin/tk-compile bin
// RUN: not ./bin/tk-compile %s --target=onednn -o none.so 2>&1 \
// RUN:   | FileCheck %s --check-prefix=WITHOUT
// WITHOUT: error: this tk was built without oneDNN

// RUN: %if x86_64 %{ not tk-compile %s --target=onednn --triple=aarch64-linux-gnu \
// RUN:   -o arm.so 2>&1 | FileCheck %s --check-prefix=CROSS %}
// CROSS: error: libTkOneDNNRuntime.so is built only for this system

func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = tk.softmax %x axis(0) : tensor<4xf32>
  return %y : tensor<4xf32>
}
