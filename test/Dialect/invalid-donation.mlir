// RUN: tk-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{argument 0: expected 'tk.donated' on a ranked tensor, but got 'f32'}}
func.func private @scalar(f32 {tk.donated})

// -----

// expected-error @+1 {{argument 0: expected 'tk.donated' to have no value, but got false}}
func.func private @with_value(tensor<4xf32> {tk.donated = false})

// -----

// expected-error @+1 {{argument 1: unknown attribute 'tk.donate'; expected 'tk.donated'}}
func.func private @misspelt(f32, tensor<4xf32> {tk.donate})

// -----

// expected-error @+1 {{expected 'tk.donated' only on a function argument}}
func.func private @result() -> (tensor<4xf32> {tk.donated})

// -----

// expected-error @+1 {{expected 'tk.donated' only on a function argument}}
func.func private @function(tensor<4xf32>) attributes {tk.donated}
