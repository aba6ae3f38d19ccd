"""Small random changes to programs and to files."""

import re

TOKEN = re.compile(r'"[^"]*"|%\w+|-?\d+(?=x|\b)|(?<=\d|\?)x|[a-z_][\w.]*|\S|\s+')
ELEMENT = re.compile(r"(?<=[x< ])(?:b?f|u?i)\d+\b")
SIZE = re.compile(r"(?<![\w%.])\d+(?=x)|(?<=[\d?]x)\d+(?=x)")
NUMBER = re.compile(r"(?<![\w%.])-?\d+(?![\w.])")

ELEMENTS = [
    *("i0", "i1", "i7", "i24", "i128", "si32", "ui8", "index", "f16"),
    *("bf16", "f64", "f80", "f128", "tf32", "f8E5M2"),
    *("f4E2M1FN", "complex<f16>", "complex<i32>"),
    *("vector<4xf32>", "vector<[4]xf32>"),
    *("none", "!llvm.ptr", "tensor<2xf32>", "!quant.uniform<i8:f32,1.0>"),
]
EXTREMES = [0, 1, 2, 65, 2**31 - 1, 2**31, 2**32, 2**40, 2**62, 2**63 - 1, 2**64]
ENCODINGS = [
    '"other"',
    "#sparse_tensor.encoding<{map = (i) -> (i : compressed)}>",
    "#sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>",
]
OPS = [
    *("arith.divsi", "arith.remui", "arith.shli", "arith.ceildivsi"),
    *("arith.remf", "arith.divf"),
    *("math.powf", "math.atan2", "math.ipowi", "math.ctlz"),
    *("math.erfc", "math.roundeven"),
    *("complex.div", "complex.pow", "linalg.div", "linalg.powf"),
    *("spirv.FAdd", "llvm.add"),
]


def everywhere(random, text, pattern, replace):
    """Changes all copies of one match alike, so that types still agree."""
    old = random.choice(pattern.findall(text) or [""])
    new = replace(old)
    return pattern.sub(lambda match: new if match[0] == old else match[0], text)


def once(random, text, pattern, replace):
    matches = list(pattern.finditer(text))
    if not matches:
        return text
    match = random.choice(matches)
    return text[: match.start()] + replace(match[0]) + text[match.end() :]


def mutate_text(random, text):
    """Most changes keep the syntax, or they would test only the parser."""
    tensor, line = re.compile(r"tensor<[\w?]*>"), re.compile(r".*\n")
    pick = random.choice
    changes = [
        (everywhere, ELEMENT, lambda _: pick(ELEMENTS)),
        (everywhere, ELEMENT, lambda _: pick(ELEMENTS)),
        (everywhere, SIZE, lambda _: str(pick([*EXTREMES, "?"]))),
        (everywhere, SIZE, lambda _: str(pick(EXTREMES))),
        (everywhere, tensor, lambda old: re.sub(r"<([\d?]+x)*", "<*x", old)),
        (everywhere, tensor, lambda old: f"{old[:-1]}, {pick(ENCODINGS)}>"),
        (everywhere, tensor, lambda old: old.replace("tensor", "memref")),
        (once, NUMBER, lambda _: str(pick([-1, 1]) * pick(EXTREMES))),
        (once, NUMBER, lambda old: str(int(old) + pick([-1, 1]))),
        (once, re.compile(r"(?<=constant )\d+"), lambda _: str(pick([-1, *EXTREMES]))),
        (once, re.compile(r"(?<=%v)\d+(?=[, ])"), lambda old: str(int(old) - 1)),
        (once, re.compile(r"\bd\d(?=[^(]*\)>)"), lambda d: pick(["0", f"{d} * 2"])),
        (once, re.compile(r"parallel(?=\")"), lambda _: "reduction"),
        (once, re.compile(r"(?:arith|math|complex)\.\w+"), lambda _: pick(OPS)),
        (once, line, lambda old: pick(["", old * 2])),
        (once, TOKEN, lambda old: pick(["", old * 5000, pick(TOKEN.findall(text))])),
    ]
    apply, pattern, replace = pick(changes)
    return apply(random, text, pattern, replace)


def mutate_bytes(random, data, within=None):
    """Changes one of the first `within` bytes."""
    at = random.randrange(len(data[:within]))
    new = random.choice(
        [
            b"",
            bytes([data[at] ^ 1 << random.randrange(8)]),
            bytes([data[at] ^ 1 << random.randrange(8)]),
            random.randbytes(1),
            random.choice([b"\0", b"\xff", b"(", b",", b"-", b"9" * 19]),
        ]
    )
    return data[:at] + new + (b"" if random.random() < 0.05 else data[at + 1 :])
