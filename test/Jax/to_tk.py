"""tk_mlir.stablehlo.to_tk and its command."""

# RUN: %{pytest}

import io
import subprocess
import sys

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import tk_mlir
from from_jax import export, list_tk_ops
from tk_mlir.stablehlo import to_tk

X = np.float32([1, 2, 3])


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, **options)


def convert(*arguments, **options):
    return run(sys.executable, "-m", "tk_mlir.stablehlo", *arguments, **options)


def test_every_form_of_a_program():
    lowered = jax.jit(jnp.cumsum).lower(X)
    module, bytecode = lowered.compiler_ir(), io.BytesIO()
    module.operation.write_bytecode(bytecode)
    for program in [
        lowered.as_text(debug_info=True),
        module.operation.get_asm(print_generic_op_form=True),
        bytecode.getvalue(),
        jax.export.export(jax.jit(jnp.cumsum))(X).mlir_module_serialized,
    ]:
        text = to_tk(program)
        assert list_tk_ops(text) == ["scan add axis(0)"]
        assert "stablehlo" not in text and "jax." not in text


def test_the_command_does_what_a_refusal_advises(tmp_path):
    source, output = tmp_path / "in.mlir", tmp_path / "out.mlir"
    source.write_text(export(jnp.cumsum, X))
    refused = run("tk-run", source, "--input=[1, 2, 3]")
    assert refused.returncode == 1 and "python -m tk_mlir.stablehlo" in refused.stderr

    assert convert(source, "-o", output).returncode == 0
    assert "[1.0, 3.0, 6.0]" in run("tk-run", output, "--input=[1, 2, 3]").stdout


def test_the_command_names_a_fault(tmp_path):
    for done, cause in [
        (convert(tmp_path / "absent.mlir"), "No such file"),
        (convert("-", input="nonsense"), "jaxlib cannot convert the program"),
    ]:
        assert done.returncode == 1 and cause in done.stderr
        assert "Traceback" not in done.stderr


def test_a_donated_argument_is_updated_in_place():
    function = jax.jit(lambda x, i: x.at[i].add(10), donate_argnums=0)
    x, rows = X.copy(), np.int32([2, 2])
    text = to_tk(function.lower(x, rows).as_text())
    assert text.count("tk.donated") == 1
    tk_mlir.compile(text).main(x, rows)
    assert x.tolist() == [1, 2, 23]


def test_a_window_that_is_partly_out_of_bounds():
    numbers = jax.lax.ScatterDimensionNumbers((1,), (), (0,))

    def function(x, starts):
        return jax.lax.scatter_add(x, starts, jnp.full((2, 2), 10.0), numbers)

    starts = np.int32([[2], [-1]])
    assert function(X, starts).tolist() == [1, 2, 3]
    for clips, expected in [(False, [1, 2, 3]), (True, [11, 2, 13])]:
        text = to_tk(export(function, X, starts), clip_windows=clips)
        assert tk_mlir.compile(text).main(X, starts).tolist() == expected


def test_a_long_constant_of_booleans():
    mask = np.random.default_rng(0).random((11, 13)) < 0.5
    text = export(lambda x: jnp.where(mask, x, 0), np.int32(7))
    assert 'dense<"0x' in text
    assert (tk_mlir.compile(to_tk(text)).main(7) == 7 * mask).all()


CHECKS = """
func.func @exact(%x: tensor<3xf32>, %n: tensor<ui8>) {
  check.expect_eq_const %x, dense<[0x7FC00000,  // NaN -> NaN
                                   0x7F800000, 2.0]> : tensor<3xf32>
  %seven = stablehlo.constant dense<7> : tensor<ui8>
  check.expect_eq %n, %seven : tensor<ui8>
  check.expect_eq_const %n, dense<7> : tensor<ui8>
  return
}
// -----
func.func @near(%x: tensor<2xf32>, %y: tensor<2xf32>, %z: tensor<complex<f32>>) {
  check.expect_close %x, %y, max_ulp_difference = 64 : tensor<2xf32>, tensor<2xf32>
  check.expect_almost_eq %x, %y, tolerance = 0.1 : tensor<2xf32>
  check.expect_almost_eq_const %z, dense<(1.0, 2.0)> : tensor<complex<f32>>
      {tolerance = 0.25 : f64}
  return
}
// -----
func.func @calls(%x: tensor<?xf16>, %y: tensor<?xf16>) -> tensor<i1> {
  stablehlo.custom_call @check.expect_close(%x, %x) {has_side_effect = true}
      : (tensor<?xf16>, tensor<?xf16>) -> ()
  %same = stablehlo.custom_call @check.eq(%x, %y)
      : (tensor<?xf16>, tensor<?xf16>) -> tensor<i1>
  return %same : tensor<i1>
}
func.func @narrow(%x: tensor<i4>) {
  check.expect_eq %x, %x : tensor<i4>
  return
}
"""


def compile_checks(entry):
    return getattr(tk_mlir.compile(to_tk(CHECKS, entry=entry)), entry)


def test_checks_for_equality():
    exact = compile_checks("exact")
    exact(np.float32([np.nan, np.inf, 2]), 7)
    with pytest.raises(tk_mlir.Error, match="expect_eq: 3 of 3 elements differ"):
        exact(np.float32([0, -np.inf, 2.0000002]), 7)
    with pytest.raises(tk_mlir.Error, match="expect_eq: 1 of 1 elements differ"):
        exact(np.float32([np.nan, np.inf, 2]), 8)


def test_checks_with_a_tolerance():
    near, y = compile_checks("near"), np.float32([1, np.inf])
    near(y + 64 * 2.0**-23, y, 1 + 2.2j)
    with pytest.raises(tk_mlir.Error, match="expect_close: 1 of 2"):
        near(y + 65 * 2.0**-23, y, 1 + 2j)
    with pytest.raises(tk_mlir.Error, match="expect_almost_eq: 1 of 1"):
        near(y, y, 1 + 2.3j)

    calls, x = compile_checks("calls"), np.float16([1, 8])
    assert calls(x + 0.01, x) and not calls(x + 0.1, x)


def test_an_entry_must_exist_and_convert():
    with pytest.raises(tk_mlir.Error, match="has no function 'absent'"):
        to_tk(CHECKS, entry="absent")
    with pytest.raises(tk_mlir.Error, match=r":27:.* has elements of type 'i4'"):
        to_tk(CHECKS, entry="narrow")


def test_a_call_of_a_library_is_named():
    with pytest.raises(tk_mlir.Error, match=r"line \d+: .* of \"lapack_spotrf_ffi\""):
        to_tk(export(jnp.linalg.cholesky, np.eye(2, dtype=np.float32)))


def test_a_function_is_not_a_program():
    with pytest.raises(tk_mlir.Error, match=r"as_text\(\)"):
        to_tk(jax.jit(jnp.cumsum).lower(X))


def test_jaxlib_is_optional():
    code = """if True:
        import sys
        sys.modules["jaxlib"] = None
        from tk_mlir import stablehlo
        stablehlo.to_tk("")"""
    assert "needs jaxlib" in run(sys.executable, "-c", code).stderr
