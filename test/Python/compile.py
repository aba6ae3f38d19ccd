# RUN: %{pytest}
"""compile, its cache, and load."""

import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import tk_mlir

CALL_MAIN = "import sys, tk_mlir; print(tk_mlir.compile(sys.argv[1]).main())"


def constant(n):
    return (
        f"func.func @main() -> i32 {{ %0 = arith.constant {n} : i32 return %0 : i32 }}"
    )


def build(library, text, *options):
    command = ["tk-compile", "-", "-o", library, *options]
    subprocess.run(command, input=text, text=True, check=True)
    return library


def output_of(process):
    output, _ = process.communicate()
    assert process.returncode == 0
    return output.strip()


def add_entry(cache, n):
    tk_mlir.compile(constant(n))
    return max(cache.iterdir(), key=os.path.getmtime)


@pytest.fixture
def cache(tmp_path, monkeypatch):
    folder = tmp_path / "a 100% 'odd' $folder" / "cache"
    monkeypatch.setenv("TK_CACHE_DIR", str(folder))
    return folder


@pytest.fixture
def package(tmp_path, monkeypatch):
    """A copy of the package, without tools, for fresh interpreters."""
    copy = tmp_path / "copy" / "tk_mlir"
    source = Path(tk_mlir.__file__).parent
    shutil.copytree(source, copy, ignore=shutil.ignore_patterns("bin", "lib"))
    monkeypatch.setenv("PYTHONPATH", str(copy.parent))
    return copy


def test_a_file_is_read_each_time(tmp_path):
    path = tmp_path / "-modèle one.mlir"
    path.write_text(constant(1))
    assert tk_mlir.compile(path).main() == 1
    path.write_text(f"// é\r\n{constant(2)}\r\n", encoding="utf-8-sig")
    assert tk_mlir.compile(path).main() == 2
    assert tk_mlir.compile(path.read_text()).main() == 2


def test_the_version_is_the_compilers():
    version = subprocess.check_output(["tk-compile", "--version"], text=True)
    assert version.startswith(f"tk {tk_mlir.__version__} ")


def test_bytes():
    text = constant(6).encode()
    bytecode = subprocess.check_output(["tk-opt", "--emit-bytecode"], input=text)
    assert tk_mlir.compile(text).main() == tk_mlir.compile(bytecode).main() == 6


def test_errors(tmp_path, cache):
    path = tmp_path / "bad.mlir"
    path.write_text("\nfunc.func @main() { tk.nonsense }")
    for arguments, message in [
        ([path], r"bad\.mlir:2:21: error: .*tk\.nonsense"),
        ([path.read_text()], "<string>:2:21: error"),
        ([None], "expected MLIR text or a pathlib.Path, but got NoneType"),
        ([type("Module", (), {"operation": None})()], "for an MLIR module, pass str"),
        ([""], "no public function"),
        ([constant(1), "tpu"], "tpu"),
        ([tmp_path / "absent.mlir"], r"cannot read .*absent\.mlir.*No such file"),
        (["model.mlir"], r"for a file, pass Path\('model\.mlir'\)"),
    ]:
        with pytest.raises(tk_mlir.Error, match=message):
            tk_mlir.compile(*arguments)
    assert not cache.exists()


def test_an_unusable_cache(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("TK_CACHE_DIR", str(tmp_path / "file" / "cache"))
    with pytest.warns(UserWarning, match="set TK_CACHE_DIR"):
        assert tk_mlir.compile(constant(1)).main() == 1


def test_the_key_has_the_program_options_and_processor(cache, monkeypatch):
    for _ in range(2):
        tk_mlir.compile(constant(1))
        tk_mlir.compile(constant(2))
        tk_mlir.compile(constant(1), target="reference")
        tk_mlir.compile(constant(1), chip="native")
    assert len(list(cache.iterdir())) == 4
    assert tk_mlir._compiler._describe_processor()
    monkeypatch.setattr(tk_mlir._compiler, "_describe_processor", lambda: ["other"])
    tk_mlir.compile(constant(1))
    assert len(list(cache.iterdir())) == 5


def test_only_a_miss_starts_the_compiler(cache, package, python):
    compiler, log = package / "bin/tk-compile", package / "bin/tk-compile.log"
    compiler.parent.mkdir()
    compiler.write_text('#!/bin/sh\necho >> "$0.log"\nexec tk-compile "$@"\n')
    compiler.chmod(0o755)

    def count_compilations():
        assert output_of(python(CALL_MAIN, constant(3))) == "3"
        return len(log.read_text())

    assert [count_compilations(), count_compilations()] == [1, 1]
    os.utime(compiler, (0, 0))  # As after a rebuild.
    assert count_compilations() == 2
    for library in cache.iterdir():
        os.truncate(library, 5000)
    assert count_compilations() == 3


def test_processes_share_a_cache(cache, python):
    processes = [python(CALL_MAIN, constant(n % 2)) for n in range(6)]
    assert list(map(output_of, processes)) == ["0", "1"] * 3
    assert len(list(cache.iterdir())) == 2


def zero_a_page(contents):
    middle = len(contents) // 2 & -4096
    return contents[:middle] + bytes(4096) + contents[middle + 4096 :]


@pytest.mark.parametrize(
    "damage",
    [
        lambda entry, other: zero_a_page(entry),
        lambda entry, other: entry[:-1],
        lambda entry, other: b"",
        lambda entry, other: entry + b"\0",
        lambda entry, other: other,
    ],
    ids=["zeroed", "truncated", "empty", "extended", "swapped"],
)
def test_a_damaged_entry_is_compiled_again(cache, python, damage):
    entry, other = add_entry(cache, 1), add_entry(cache, 2)
    damaged = damage(entry.read_bytes(), other.read_bytes())
    assert damaged != entry.read_bytes()
    entry.write_bytes(damaged)
    assert output_of(python(CALL_MAIN, constant(1))) == "1"
    assert entry.read_bytes() != damaged


def test_a_process_runs_its_own_copy(cache, python):
    """On NFS, a file that another machine replaces is lost to those who map it."""
    code = """if True:
        import os, pathlib, sys, tk_mlir
        main = tk_mlir.compile(sys.argv[1]).main
        (entry,) = pathlib.Path(os.environ["TK_CACHE_DIR"]).iterdir()
        assert entry.name not in pathlib.Path("/proc/self/maps").read_text()
        os.truncate(entry, 0)
        print(main())"""
    assert output_of(python(code, constant(7))) == "7"
    add_entry(cache, 7)
    assert output_of(python(code, constant(7))) == "7"


def test_the_least_recently_used_are_evicted(cache, monkeypatch):
    monkeypatch.setenv("TK_CACHE_MIB", "1")
    first, second = add_entry(cache, 1), add_entry(cache, 2)
    ballast = cache / f"{'0' * 64}.so"
    ballast.write_bytes(bytes(2**20 - first.stat().st_size * 5 // 2))
    abandoned = cache / f"{'1' * 64}.{'2' * 16}.part"
    abandoned.touch()
    others = [cache / name for name in ("notes", "model.so", f"{'3' * 64}.txt")]
    for other in others:
        other.write_bytes(bytes(2**20))
    for time, path in enumerate([*others, abandoned, first, second, ballast]):
        os.utime(path, (time, time))

    assert tk_mlir.compile(constant(1)).main() == 1
    third = add_entry(cache, 3)
    assert set(cache.iterdir()) == {first, third, ballast, *others}


def test_processes_evict_each_others_entries(cache, python, monkeypatch):
    monkeypatch.setenv("TK_CACHE_MIB", "1")
    code = """if True:
        from tk_mlir import _cache
        for n in range(200):
            key = bytes([n % 7])
            assert _cache.fetch(key) in (None, key * 400_000)
            _cache.store(key, key * 400_000)"""
    for process in [python(code) for _ in range(4)]:
        output_of(process)
    assert 0 < sum(entry.stat().st_size for entry in cache.iterdir()) <= 2**20


def test_the_size_of_the_cache(cache, monkeypatch):
    monkeypatch.setenv("TK_CACHE_MIB", "0")
    assert tk_mlir.compile(constant(1)).main() == 1
    assert not list(cache.iterdir())
    monkeypatch.setenv("TK_CACHE_MIB", "1G")
    with pytest.raises(tk_mlir.Error, match=r"TK_CACHE_MIB must be .* but is '1G'"):
        tk_mlir.compile(constant(1))


def test_a_hit_needs_no_temporary_folder(cache, python):
    tk_mlir.compile(constant(7))
    code = f"""if True:
        import tempfile, tk_mlir
        tempfile.tempdir = "/none"
        assert tk_mlir.compile({constant(7)!r}).main() == 7"""
    output_of(python(code))


def test_load_sees_a_rebuild(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first = tk_mlir.load(build("model.so", constant(1)))
    second = tk_mlir.load(build("model.so", constant(2)))
    # Unlike tk-compile, this overwrites the very file that was loaded.
    shutil.copyfile(build("other.so", constant(3)), "model.so")
    third = tk_mlir.load("model.so")
    assert [first.main(), second.main(), third.main()] == [1, 2, 3]


def test_load_needs_no_compiler(tmp_path, package, python):
    library = build(tmp_path / "model.so", constant(4))
    code = """if True:
        import sys, tk_mlir
        print(tk_mlir.load(sys.argv[1]).main())
        try:
            tk_mlir.compile("")
        except tk_mlir.Error as error:
            print(error)"""
    output = output_of(python(code, library, env=os.environ | {"PATH": ""}))
    assert output.startswith("4\nthis copy of tk_mlir can only load")


def test_load_errors(tmp_path):
    whole = build(tmp_path / "model.so", constant(5)).read_bytes()
    subprocess.run(["cc", "-shared", "-xc", os.devnull, "-o", tmp_path / "c.so"])
    for contents, message in [
        (b"", "not a shared library"),
        (constant(5).encode(), "not a shared library"),
        (whole[: len(whole) // 2], "cut short"),
        ((tmp_path / "c.so").read_bytes(), "not made by tk-compile"),
    ]:
        (tmp_path / "bad.so").write_bytes(contents)
        with pytest.raises(tk_mlir.Error, match=rf"cannot load .*bad\.so.*{message}"):
            tk_mlir.load(tmp_path / "bad.so")
    with pytest.raises(tk_mlir.Error, match="No such file"):
        tk_mlir.load(tmp_path / "absent.so")
    with pytest.raises(tk_mlir.Error, match="path of a library, but got bytes"):
        tk_mlir.load(whole)


def test_a_library_made_in_parts_is_whole(tmp_path):
    # Dynamic shapes take code enough for several parts. A linker reads @ specially.
    text = """
      !x = tensor<?x?x?xf32>
      func.func @"soft@max"(%x: !x) -> (!x, tensor<2xi32>) {
        %y = tk.softmax %x axis(1) : !x
        %table = arith.constant dense<[3, 4]> : tensor<2xi32>
        %sums = tk.scan add %table axis(0) : tensor<2xi32>
        return %y, %sums : !x, tensor<2xi32>
      }"""
    library = build(tmp_path / "parts.so", text)
    y, sums = tk_mlir.load(library)["soft@max"](np.zeros((3, 64, 40), np.float32))
    assert (y == 1 / 64).all()
    assert sums.tolist() == [3, 7]
