"""tk-run reads what NumPy writes, and NumPy reads what tk-run writes."""

import io
import subprocess
from pathlib import Path

import ml_dtypes
import numpy as np

TYPES = {
    "i1": np.bool_,
    "bf16": ml_dtypes.bfloat16,
    "complex<f32>": np.complex64,
    "complex<f64>": np.complex128,
    **{f"i{bits}": f"i{bits // 8}" for bits in (8, 16, 32, 64)},
    **{f"ui{bits}": f"u{bits // 8}" for bits in (8, 16, 32, 64)},
    **{f"f{bits}": f"f{bits // 8}" for bits in (16, 32, 64)},
}


def saved(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return file.getvalue()


def run_identity(types, files):
    arguments = ", ".join(f"%x{i}: {type}" for i, type in enumerate(types))
    values = ", ".join(f"%x{i}" for i in range(len(types)))
    listed = ", ".join(types)
    program = f"func.func @f({arguments}) -> ({listed}) {{return {values} : {listed}}}"
    command = ["tk-run", "-"]
    for i, contents in enumerate(files):
        Path(f"in{i}.npy").write_bytes(contents)
        Path(f"out{i}.npy").unlink(missing_ok=True)
        command += [f"--input=in{i}.npy", f"--output=out{i}.npy"]
    return subprocess.run(
        command, input=program, capture_output=True, text=True, check=False
    )


def test_layouts(name, dtype):
    base = (np.arange(24).reshape(2, 3, 4) % 7).astype(dtype)
    if base.dtype.kind == "c":
        base += 1j * base[::-1]
    cases = [(base, saved(base, (version, 0))) for version in (1, 2, 3)]
    cases += [(base, saved(np.asfortranarray(base)))]
    cases += [(part, saved(part)) for part in (base[1, 1, 1, ...], base[:, :0])]
    if name != "bf16":
        swapped = base.astype(base.dtype.newbyteorder(">"))
        cases += [(base, saved(swapped)), (base, saved(np.asfortranarray(swapped)))]
    types = [f"tensor<{'?x' * array.ndim}{name}>" for array, _ in cases]
    run = run_identity(types, [contents for _, contents in cases])
    assert run.returncode == 0, run.stderr
    for i, (array, _) in enumerate(cases):
        result = np.load(f"out{i}.npy")
        assert result.dtype == ("V2" if name == "bf16" else array.dtype)
        assert (result.shape, result.tobytes()) == (array.shape, array.tobytes())


def test_refusal(contents, message):
    run = run_identity(["tensor<?xf32>"], [contents])
    assert run.returncode == 1 and run.stderr.count("\n") == 1, run.stderr
    assert message in run.stderr, run.stderr
    assert not Path("out0.npy").exists()


for name, dtype in TYPES.items():
    test_layouts(name, dtype)

good = saved(np.zeros(3, np.float32))
archive = io.BytesIO()
np.savez(archive, np.zeros(3))
for contents, message in [
    (b"", "the file is empty"),
    (b"1, 2, 3\n", "this is not a .npy file"),
    (archive.getvalue(), "this is a .npz archive"),
    (good[:8], "truncated within its header"),
    (good[:40], "truncated within its header"),
    (good[:-1], "truncated: expected 12 bytes of data, but found 11"),
    (good + good, "more than one array"),
    (good[:6] + b"\x09" + good[7:], "unsupported .npy version 9"),
    (good[:6] + b"\x02\x00\xff\xff\xff\xff", "the limit is 65535"),
    (good.replace(b"(3,)", b"(-3)"), "the shape has an invalid size"),
    (good.replace(b"(3,), }" + b" " * 18, b"(%d,), }" % 2**62), "is too large"),
    (good.replace(b"shape", b"shope"), "the header lacks"),
    (saved(np.array(["text"])), "unsupported element type '<U4'"),
    (saved(np.zeros(3, [("a", "f4")])), "arrays of records"),
    (saved(np.zeros(3)), "must be tensor<?xf32>, but is tensor<3xf64>"),
    (saved(np.zeros((1, 3), np.float32)), "but is tensor<1x3xf32>"),
]:
    test_refusal(contents, message)
