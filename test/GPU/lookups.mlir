// RUN: tk-compile %s --target=cuda --chip=sm_90 --emit=ptx -o %t.ptx
// RUN: FileCheck %s < %t.ptx

// A thread takes 16 bytes of a row at once, also where its index takes 8.

!table = tensor<?x64xbf16>
!tuples = tensor<?x1xi64>

// CHECK: .entry
// CHECK: ld.global{{(.nc)?}}.{{v4.[bu]32|v2.[bu]64}}
// CHECK: st.global.{{v4.[bu]32|v2.[bu]64}}
func.func @stored(%h: !table, %rows: !tuples) -> !table {
  %y = tk.gather_nd %h, %rows : (!table, !tuples) -> !table
  return %y : !table
}

// CHECK: ld.global{{(.nc)?}}.{{v4.[bfu]32|v2.[bu]64}}
// CHECK: {{red|atom}}.{{.*}}add{{.*}}v4.f32
func.func @scattered(%h: tensor<?x64xf32>, %source: !tuples, %target: !tuples,
                     %dest: tensor<?x64xf32> {tk.donated}) -> tensor<?x64xf32> {
  %x = tk.gather_nd %h, %source : (tensor<?x64xf32>, !tuples) -> tensor<?x64xf32>
  %y = tk.scatter_nd add %dest, %target, %x
    : (tensor<?x64xf32>, !tuples, tensor<?x64xf32>) -> tensor<?x64xf32>
  return %y : tensor<?x64xf32>
}
