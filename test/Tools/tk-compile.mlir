// RUN: rm -rf %t && mkdir %t && cd %t

// Paths and function names stay text, and the header suits C and C++.
// RUN: mkdir '50% $(x)' && tk-compile %s -o '50% $(x)/-my model.so' --name=my
// RUN: FileCheck %s --input-file='50% $(x)/-my model.h'
// RUN: cc -std=c99 -pedantic -Wall -Wextra -Werror -fsyntax-only -xc '50% $(x)/-my model.h'
// RUN: c++ -pedantic -Wall -Wextra -Werror -fsyntax-only -xc++ '50% $(x)/-my model.h'

// CHECK: // "a.b"
// CHECK: TkStatus my_a_b_2(
func.func @a.b() {
  return
}
// CHECK: TkStatus my_a_b(
func.func @a_b() {
  return
}
// CHECK: TkStatus my_a_b_shapes_2(
func.func @a_b_shapes() {
  return
}
// CHECK: TkStatus my_library_2(
func.func @library() {
  return
}
// CHECK: // "*/\0A#error\\"
func.func @"*/\0A#error\\"() {
  return
}

// RUN: tk-compile %s --emit=llvm -o - | FileCheck %s --check-prefix=LLVM
// LLVM: define {{.*}} ptr @tk_library()
// RUN: tk-compile %s --emit=asm --triple=aarch64-linux-gnu -o - | FileCheck %s --check-prefix=NEON
// NEON: fadd v{{[0-9]+}}.4s
// RUN: tk-compile %s --emit=asm --triple=x86_64-linux-gnu --chip=skylake-avx512 -o - | FileCheck %s --check-prefix=AVX512
// AVX512: vaddps %zmm
func.func @wide(%x: tensor<16xf32>) -> tensor<16xf32> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %lanes = vector.transfer_read %x[%c0], %zero : tensor<16xf32>, vector<16xf32>
  %twice = arith.addf %lanes, %lanes : vector<16xf32>
  %y = vector.transfer_write %twice, %x[%c0] : vector<16xf32>, tensor<16xf32>
  return %y : tensor<16xf32>
}

// RUN: echo '// Mine.' > mine.h && not tk-compile %s -o mine.so 2> errors
// ERROR: error: 'mine.h' exists and is not tk-compile's
// RUN: cp %s copy.mlir && not tk-compile copy.mlir -o ./copy.mlir 2>> errors
// ERROR-NEXT: the output './copy.mlir' is the program itself
// RUN: not tk-compile %s -o x.so --name=a-b 2>> errors
// ERROR-NEXT: --name must be a C identifier, but is 'a-b'
// RUN: not tk-compile %s -o x.so --triple=riscv64-linux-gnu 2>> errors
// ERROR-NEXT: unsupported triple 'riscv64-linux-gnu'
// RUN: not tk-compile %s -o x.so --cc=./absent 2>> errors
// ERROR-NEXT: cannot find the C compiler './absent'
// RUN: not tk-compile %s -o x.so --cc=false 2>> errors
// ERROR-NEXT: linking with 'false' failed
// RUN: FileCheck %s --check-prefix=ERROR --input-file=errors
// RUN: grep Mine mine.h && diff %s copy.mlir && not ls x.so && not ls x.h
