// RUN: tk-opt %s --split-input-file --verify-diagnostics --tk-lower-globals

// expected-error @+1 {{needs its elements in the program, as a constant of its own type}}
ml_program.global private @weights(#ml_program.extern<tensor<4xf32>>) : tensor<4xf32>
func.func @main() -> tensor<4xf32> {
  %w = ml_program.global_load_const @weights : tensor<4xf32>
  return %w : tensor<4xf32>
}

// -----

// expected-error @+1 {{must be a tensor of static shape, but has type 'tensor<?xf32>'}}
ml_program.global private mutable @state : tensor<?xf32>
func.func @main(%x: tensor<?xf32>) {
  ml_program.global_store @state = %x : tensor<?xf32>
  return
}
