//===- AssociativeScanOp.td - tk.associative_scan ----------*- tablegen -*-===//

#ifndef TK_DIALECT_TK_IR_OPS_ASSOCIATIVESCANOP_TD
#define TK_DIALECT_TK_IR_OPS_ASSOCIATIVESCANOP_TD

include "tk/Dialect/Tk/IR/KernelOpBase.td"
include "tk/Dialect/Tk/IR/TensorOpBase.td"

def Tk_AssociativeScanOp
    : Tk_TensorOp<"associative_scan", [AttrSizedOperandSegments, SingleBlock],
                  RecursiveMemoryEffects> {
  let summary = "Scan of one or more tensors with a combiner of your own";
  let description = [{
    ```mlir
    // h[t] = a[t] * h[t - 1] + b[t], from h[-1] = h0
    %p, %h = tk.associative_scan ins(%a, %b : tensor<?x64xf32>, tensor<?x64xf32>)
        identity(%one, %zero : f32, f32) axis(0)
        initial(%one, %h0 : f32, tensor<64xf32>)
      (%a1: f32, %b1: f32, %a2: f32, %b2: f32) {
        %product = arith.mulf %a1, %a2 : f32
        %state = math.fma %a2, %b1, %b2 : f32
        tk.yield %product, %state : f32, f32
      }
    ```

    The n inputs have one shape, and their elements at one position form a tuple
    x. The region is a combiner ⊕ on tuples: it takes the n values of the earlier
    tuple, then the n of the later one, and yields n. It may use values from
    outside. Along the axis, tuple i of the results is s ⊕ x[0] ⊕ ... ⊕ x[i],
    where s is the initial state, or else the identity. A negative axis counts
    from the end.

    | keyword | meaning |
    |---|---|
    | `initial(...)` | The state s. For each input, a tensor of its shape without the axis, or one scalar for all positions. |
    | `exclusive` | x[i] is left out, so the first result is s. |
    | `reverse` | Tuple i is s ⊕ x[last] ⊕ ... ⊕ x[i]. As in `jax.lax.associative_scan`, this is the scan of the flipped inputs, flipped back: the *earlier* tuple is the one from the higher positions. |
    | `deterministic` | Every run gives the same bits. |

    You promise that ⊕ is associative, and that the identity changes no tuple from
    either side. A target may then group the operands in any way, put the identity
    anywhere among them, and run the region any number of times. It never swaps
    operands, so ⊕ need not commute. Breaking the promise gives unspecified
    values, but never touches other memory.

    The region computes in the types that it spells out, so an `f16` state rounds
    to `f16` at each step. Float results depend on the grouping, and have no error
    bound but that of the worst one. But a result is NaN or infinite only where a
    walk from the start of the line makes it so. A line in which a group gives
    such a value is walked again, one element after another.

    Constraints:

    - (C1) There is at least one input, and the elements of each are *float*,
      *integer*, *complex*, `i1` or `index`.
    - (C2) The rank is 1 or more.
    - (C3) `axis` is in [-rank, rank).
    - (C4) The shapes of the inputs agree.
    - (C5) The results have the types of the inputs.
    - (C6) The identity has one scalar for each input, of its element type.
    - (C7) An initial state has one value for each input: a scalar of its element
      type, or a tensor of those whose shape agrees with the inputs' without the
      axis.
    - (C8) The region takes the inputs' element types twice over, and ends in a
      `tk.yield` of them.
  }];
  let arguments = (ins
    Variadic<AnyRankedTensor>:$inputs,
    Variadic<AnyType>:$identity,
    Variadic<AnyType>:$initial,
    SI64Attr:$axis,
    UnitAttr:$exclusive,
    UnitAttr:$reverse,
    UnitAttr:$deterministic);
  let results = (outs Variadic<AnyRankedTensor>:$results);
  let regions = (region SizedRegion<1>:$combiner);
  let assemblyFormat = [{
    `ins` `(` $inputs `:` custom<SharedTypes>(type($inputs), type($results)) `)`
    `identity` `(` $identity `:` type($identity) `)` `axis` `(` $axis `)`
    oilist(`initial` `(` $initial `:` type($initial) `)`
         | `exclusive` $exclusive | `reverse` $reverse
         | `deterministic` $deterministic)
    attr-dict-with-keyword custom<Combiner>($combiner)
  }];
  let extraClassDeclaration = [{
    /// The axis, in [0, rank).
    int64_t getNormalizedAxis();

    /// The shape of the inputs, with every size that is static in one of them.
    SmallVector<int64_t> getShape();
  }];
  let hasFolder = 1;
}

def Tk_YieldOp
    : Tk_Op<"yield", [Pure, Terminator, HasParent<"AssociativeScanOp">]> {
  let summary = "The tuple that a combiner gives";
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
}

def Tk_AssociativeScanKernelOp : Tk_KernelOp<Tk_AssociativeScanOp,
    (ins Variadic<AnyType>:$identity, Variadic<AnyType>:$initial, I64Attr:$axis,
         UnitAttr:$exclusive, UnitAttr:$reverse, UnitAttr:$deterministic), [{
      `identity` `(` $identity `:` type($identity) `)` `axis` `(` $axis `)`
      oilist(`initial` `(` $initial `:` type($initial) `)`
           | `exclusive` $exclusive | `reverse` $reverse
           | `deterministic` $deterministic)
      `combines` $combiner
    }], onTuples = 1> {
  let summary = "tk.associative_scan, whose reader has the shape of the results";
  let description = [{
    The combiner can run on vectors, and on any values at all.
  }];
  let regions = (region SizedRegion<1>:$combiner,
                        VariadicRegion<SizedRegion<1>>:$bodies);
}

#endif // TK_DIALECT_TK_IR_OPS_ASSOCIATIVESCANOP_TD
