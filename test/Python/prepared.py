# RUN: %{pytest}
"""tk_mlir.prepare, against SciPy."""

import pickle

import numpy as np
import pytest
import scipy.sparse
import tk_mlir
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import linalg

rng = np.random.default_rng(0)


def draw(shape=(300, 200), density=0.1, format="csr"):
    return scipy.sparse.random_array(shape, density=density, format=format, rng=rng)


@pytest.mark.parametrize("format", ["csr", "csc", "coo", "lil"])
def test_products(format):
    a = draw(format=format)
    m = tk_mlir.prepare(a)
    assert (m.shape, m.dtype, m.nnz) == (a.shape, a.dtype, a.nnz)
    for columns in (), (1,), (7,), (100,), (0,):
        b, c = rng.random((200, *columns)), rng.random((300, *columns))
        assert_allclose(m @ b, a @ b)
        assert_allclose(m.T @ c, a.T @ c)
    assert_allclose(np.ones(300) @ m, np.ones(300) @ a)
    assert m.T is m.T
    assert m.T.T is m


@pytest.mark.parametrize("shape", [(0, 0), (0, 5), (5, 0), (5, 5)])
def test_no_entries(shape):
    m = tk_mlir.prepare(scipy.sparse.csr_array(shape))
    assert_array_equal(m @ np.full(shape[1], np.inf), np.zeros(shape[0]))


def test_it_holds_a_copy_and_takes_new_values():
    a, b = draw(), rng.random(200)
    m, expected = tk_mlir.prepare(a), a @ b
    doubled = 2 * a.data
    a.indices[:], a.data[:] = 10**6, 0
    assert_allclose(m.with_values(doubled) @ b, 2 * expected)
    assert_allclose(m.T.with_values(doubled).T @ b, 2 * expected)
    out = np.empty(300)
    assert tk_mlir.sparse_matmul(m, b, values=doubled, out=out) is out
    assert_allclose(out, 2 * expected)
    assert_allclose(m @ b, expected)
    with pytest.raises(ValueError, match="read-only"):
        m.values[0] = 1


def test_complex_adjoints():
    a, b = draw() * (1 + 2j), rng.random(300)
    m = tk_mlir.prepare(a)
    for result in m.H @ b, m.rmatvec(b), tk_mlir.sparse_matmul(m, b, adjoint_a=True):
        assert_allclose(result, a.conj().T @ b)
    assert_allclose(m.T @ b, a.T @ b)


def test_the_other_products_take_its_pattern():
    a, b = draw(), rng.random((300, 3))
    y = tk_mlir.sparse_matmul(tk_mlir.prepare(a).T, b, target="reference")
    assert_allclose(y, a.T @ b)


def test_solvers():
    a = draw()
    gram = (a.T @ a + scipy.sparse.eye_array(200)).tocsr()
    m, b = tk_mlir.prepare(gram), rng.random(200)
    assert isinstance(m, linalg.LinearOperator)
    x, info = linalg.cg(m, b, rtol=1e-10)
    assert info == 0
    assert_allclose(gram @ x, b, atol=1e-8)
    assert_allclose(linalg.eigsh(m, 3)[0], np.linalg.eigvalsh(gram.toarray())[-3:])
    singular = np.linalg.svd(a.toarray(), compute_uv=False)
    assert_allclose(linalg.svds(tk_mlir.prepare(a), 3)[1], singular[2::-1])
    assert_allclose((2 * m + m @ m) @ b, 2 * gram @ b + gram @ (gram @ b))


def test_pickles():
    m, b = tk_mlir.prepare(draw()).T, rng.random(300)
    assert_array_equal(pickle.loads(pickle.dumps(m)) @ b, m @ b)


def test_errors():
    a = draw()
    m = tk_mlir.prepare(a)
    a.indices[5] = 200
    for call, message in [
        (lambda: tk_mlir.prepare(a), r"prepare: a.indices\[5\] = 200 is out of bounds"),
        (lambda: tk_mlir.prepare(np.eye(2)), "a must be a SciPy sparse matrix"),
        (lambda: tk_mlir.prepare(scipy.sparse.coo_array([1])), "a must be a matrix"),
        (lambda: m @ np.ones(3), r"cannot multiply a, of shape \(300, 200\)"),
        (lambda: m @ np.ones((200, 2, 2)), "b must be a matrix or a vector"),
        (lambda: m @ a.T, "b must be dense"),
        (lambda: m.with_values([1.0]), rf"values must have the shape \({a.nnz},\)"),
    ]:
        with pytest.raises(tk_mlir.Error, match=message):
            call()


@pytest.mark.parametrize(
    ("target", "n"), [("cpu", 1), ("cpu", 9), ("reference", 1), ("cuda-sim", 1)]
)
def test_a_damaged_layout_stays_in_bounds(target, n):
    """Words that would lead far astray must be caught, and a near miss may pass."""
    words, slots = tk_mlir.prepare(draw((20, 150), 0.2)).lay_out_for(64)
    dense, result = f"tensor<150x{n}xf64>", f"tensor<20x{n}xf64>"
    product = f"""
      func.func @main(%a: tensor<?xi32>, %v: tensor<?xf64>, %b: {dense}) -> {result} {{
        %c = tk.prepared_matmul %a, %v, %b
          : (tensor<?xi32>, tensor<?xf64>, {dense}) -> {result}
        return %c : {result}
      }}"""
    main, b = tk_mlir.compile(product, target).main, np.ones((150, n))
    guarded, refusals = np.full((3, 20, n), 7.0), set()
    for position in range(0, len(words), 11 if target == "cuda-sim" else 1):
        for word in -1, 2**31 - 1, words[position] + 1:
            damaged = words.copy()
            damaged[position] = word
            try:
                main(damaged, slots, b, out=guarded[1])
            except tk_mlir.Error as error:
                refusals.add(str(error))
    assert (guarded[::2] == 7).all()
    assert "prepared_matmul: the layout is damaged from row 8 on" in refusals
    for foreign in words[:0], words[:-1], np.arange(100, dtype=np.int32):
        with pytest.raises(tk_mlir.Error, match="not one that sparse_layout"):
            main(foreign, slots, b)
    with pytest.raises(tk_mlir.Error, match="values must have shape"):
        main(words, slots[:-1], b)
