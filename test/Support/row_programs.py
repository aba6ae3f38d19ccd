"""Builds programs of row-wise ops from formulas in the notation of einsum.

Each letter is a dimension with one size in all of a program. A tensor is a value and
its letters, such as ("%q", "hmd").
"""

import re

import numpy as np


class Builder:
    """Takes the size of each letter, those that are dynamic, and the arguments."""

    def __init__(self, sizes, dynamic, *arguments):
        self.sizes = sizes | dict.fromkeys(dynamic, "?") | {"o": 1}
        self.arguments = [(f"%arg{n}", x) for n, x in enumerate(arguments)]
        # Labels end in the depth of an index.
        self.elements = {name: "i64" for name, x in self.arguments if x.endswith("o")}
        self.merged = []
        self.lines = ["%zero = arith.constant 0.0 : f32"]

    def finish(self, result, donates=False):
        arguments = [f"{x[0]}: {self.type(x)}" for x in self.arguments]
        arguments[0] += " {tk.donated}" * donates
        header = f"func.func @main({', '.join(arguments)}) -> {self.type(result)} {{"
        end = f"return {result[0]} : {self.type(result)}"
        return "\n  ".join([header, *self.lines, end]) + "\n}\n"

    def types(self, letters, element):
        return f"tensor<{''.join(f'{self.sizes[x]}x' for x in letters)}{element}>"

    def type(self, tensor):
        return self.types(tensor[1], self.elements.get(tensor[0], "f32"))

    def define(self, letters, text):
        name = f"%v{len(self.lines)}"
        self.lines.append(f"{name} = {text}")
        return name, letters

    def size(self, letter):
        tensor = next(x for x in (*self.arguments, *self.merged) if letter in x[1])
        dim, _ = self.define("", f"arith.constant {tensor[1].index(letter)} : index")
        return self.define("", f"tensor.dim {tensor[0]}, {dim} : {self.type(tensor)}")[
            0
        ]

    def zeros(self, letters):
        type = self.types(letters, "f32")
        values = [self.size(x) for x in letters if self.sizes[x] == "?"]
        empty, _ = self.define(letters, f"tensor.empty({', '.join(values)}) : {type}")
        fill = f"linalg.fill ins(%zero : f32) outs({empty} : {type}) -> {type}"
        return self.define(letters, fill)

    def generic(self, letters, body, *inputs, init=None):
        """`body` gives %r from %a, %b... and %old. %at_m is the position along m."""
        init = init or self.zeros(letters)
        loops = "".join(dict.fromkeys(letters + "".join(x[1] for x in inputs)))
        maps = [
            f"affine_map<({', '.join(loops)}) -> ({', '.join(x[1])})>"
            for x in (*inputs, init)
        ]
        kinds = ['"parallel"' if x in letters else '"reduction"' for x in loops]
        elements = [
            f"%{name}: {self.elements.get(x[0], 'f32')}"
            for name, x in zip("abcd", inputs, strict=False)
        ]
        positions = [
            f"%at_{x} = linalg.index {loops.index(x)} : index"
            for x in dict.fromkeys(re.findall(r"%at_(\w)", body))
        ]
        return self.define(
            letters,
            f"""linalg.generic {{indexing_maps = [{", ".join(maps)}],
      iterator_types = [{", ".join(kinds)}]}}
      ins({", ".join(x[0] for x in inputs)} : {", ".join(map(self.type, inputs))})
      outs({init[0]} : {self.type(init)}) {{
  ^bb0({", ".join(elements)}, %old: f32):
    {" ".join(positions)}
    {body}
    linalg.yield %r : f32
  }} -> {self.type(init)}""",
        )

    def product(self, letters, a, b, init=None):
        body = "%p = arith.mulf %a, %b : f32 %r = arith.addf %old, %p : f32"
        return self.generic(letters, body, a, b, init=init)

    def sum(self, letters, x):
        return self.generic(letters, "%r = arith.addf %old, %a : f32", x)

    def transpose(self, letters, x):
        types = f"ins({x[0]} : {self.type(x)}) outs({self.zeros(letters)[0]} : {{}})"
        order = [x[1].index(letter) for letter in letters]
        types = types.format(self.types(letters, "f32"))
        return self.define(letters, f"linalg.transpose {types} permutation = {order}")

    def merge(self, letter, x):
        """Makes one dimension of the first two."""
        groups = [[0, 1], *([n] for n in range(2, len(x[1])))]
        letters = letter + x[1][2:]
        types = f"{self.type(x)} into {self.types(letters, 'f32')}"
        text = f"tensor.collapse_shape {x[0]} {groups} : {types}"
        self.merged.append(self.define(letters, text))
        return self.merged[-1]

    def split(self, two, x):
        """Makes two dimensions of the first."""
        letters = two + x[1][1:]
        groups = [[0, 1], *([n] for n in range(2, len(letters)))]
        shape = [
            self.size(x) if self.sizes[x] == "?" else self.sizes[x] for x in letters
        ]
        return self.define(
            letters,
            f"tensor.expand_shape {x[0]} {groups}"
            f" output_shape [{', '.join(map(str, shape))}]"
            f" : {self.type(x)} into {self.types(letters, 'f32')}",
        )

    def reshape(self, letters, x):
        sizes = [
            self.size(letter)
            if self.sizes[letter] == "?"
            else self.define("", f"arith.constant {self.sizes[letter]} : index")[0]
            for letter in letters
        ]
        list_type = f"tensor<{len(sizes)}xindex>"
        shape = self.define(
            "", f"tensor.from_elements {', '.join(sizes)} : {list_type}"
        )
        types = f"({self.type(x)}, {list_type}) -> {self.types(letters, 'f32')}"
        return self.define(letters, f"tensor.reshape {x[0]}({shape[0]}) : {types}")

    def softmax(self, x, keywords=""):
        return self.define(
            x[1], f"tk.softmax {x[0]} axis(-1) {keywords} : {self.type(x)}"
        )

    def scan(self, x, axis=-1):
        return self.define(x[1], f"tk.scan add {x[0]} axis({axis}) : {self.type(x)}")

    def pick(self, x, labels):
        """One element of each row."""
        rows = x[1][:-1]
        types = f"({self.type(x)}, {self.type(labels)}) -> {self.types(rows, 'f32')}"
        return self.define(
            rows,
            f"tk.gather_nd {x[0]}, {labels[0]} axis({len(rows)})"
            f" batch_dims({len(rows)}) : {types}",
        )


# ALiBi with the slope %b, and a causal mask.
BY_POSITION = """%ahead = arith.subi %at_n, %at_m : index
    %steps = arith.index_cast %ahead : index to i32
    %distance = arith.sitofp %steps : i32 to f32
    %bias = arith.mulf %b, %distance : f32
    %biased = arith.addf %a, %bias : f32
    %is_seen = arith.cmpi sle, %at_n, %at_m : index
    %never = arith.constant 0xFF800000 : f32
    %r = arith.select %is_seen, %biased, %never : f32"""


def softmax(x):
    weights = np.exp(x - x.max(-1, keepdims=True, initial=-np.inf))
    return weights / weights.sum(-1, keepdims=True)
