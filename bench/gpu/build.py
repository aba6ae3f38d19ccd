"""Builds the kit: a folder that needs only an NVIDIA driver, Python and PyTorch."""

import argparse
import contextlib
import hashlib
import importlib.metadata
import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import tk_mlir
from tk_mlir._module import open_copy

from .archive import Archive
from .cases import CALLED, LARGE, SMALL, TUNED_IN_DYNAMIC_FORM, select
from .compiler import BuildError, Compiler, Field, Request
from .indexed import Gather, OnGraph
from .kit import DEFAULT_CHIP, DYNAMIC, STATIC, Kit
from .ops import Scan, Scatter, Softmax, Sparse
from .variants import Budget, Form, Variants

_MEGABYTE = 10**6


def write_programs(folder: Path) -> list[Path]:
    """Writes the dynamic programs of the large cases of the main ops."""
    for case in LARGE:
        if isinstance(case, Softmax | Scan | Scatter | Sparse | Gather | OnGraph):
            text = case.program(is_static=False)
            digest = hashlib.sha256(text.encode()).hexdigest()[:8]
            (folder / f"{type(case).__name__.lower()}_{digest}.mlir").write_text(text)
    return sorted(folder.glob("*.mlir"))


def _copy_package(source: Path, folder: Path) -> None:
    shutil.copytree(source, folder, ignore=shutil.ignore_patterns("bin", "__pycache__"))


def _download_wheels(folder: Path, python: str) -> None:
    """tk_mlir needs these two, and PyTorch brings neither."""
    names = "numpy", "ml_dtypes"
    pins = [f"{name}=={importlib.metadata.version(name)}" for name in names]
    options = [f"--python-version={python}", "--only-binary=:all:", "--no-deps"]
    for glibc in "2014", "_2_28":
        options.append(f"--platform=manylinux{glibc}_{platform.machine()}")
    command = sys.executable, "-m", "pip", "download", "-q", "-d", str(folder)
    subprocess.run([*command, *options, *pins], check=True)


def _count_bytes(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*"))


def _add_variants(
    kit: Kit, variants: Variants, fields: list[Field], words: list[str]
) -> None:
    small = select(SMALL, words)
    large = [] if kit.is_simulated else select(LARGE, words)
    if not small + large:
        raise BuildError(f"no case has all of: {' '.join(words)}")
    # On the simulator, one case is enough to show how the kit compares variants.
    timed = small[:1] if kit.is_simulated else large
    print("Compiling the cases", flush=True)
    for case in small + large:
        variants.add_untuned(
            case,
            has_default=case in timed or not kit.is_simulated,
            has_unchecked=case.is_indexed and case in large + CALLED,
        )
    print(f"Trying {len(kit.schedules)} schedules and {len(fields)} fields", flush=True)
    for case in small + large:
        variants.add_schedules(Form(case, STATIC))
    dynamic = [Form(case, DYNAMIC) for case in large if case in TUNED_IN_DYNAMIC_FORM]
    variants.add_fields(fields, [Form(case, STATIC) for case in timed] + dynamic)
    for form in dynamic:
        variants.add_schedules(form)


def _add_operators(kit: Kit, archive: Archive, words: list[str]) -> None:
    # Only this needs PyTorch and JAX.
    from . import operators

    compilers = {target: Compiler(target) for target in ("cuda-sim", kit.target)}

    def compile(program: str, target: str) -> tuple[str, bytes]:
        (compiled,) = compilers[target].compile([Request(program, DEFAULT_CHIP)])
        if not compiled.library:
            raise BuildError(compiled.diagnostics)
        return compiled.library, compilers[target].libraries[compiled.library]

    def keep(program: str) -> tk_mlir.Module:
        name, library = compile(program, kit.target)
        archive.add({name: library})
        kit.programs[operators.digest_of(program)] = name
        return open_copy(compile(program, "cuda-sim")[1])

    print("Compiling the operators", flush=True)
    with operators.compiling_with(keep):
        for operator in select(operators.OPERATORS, words):
            kit.operators.append(operator.name)
            for kind in operator.kinds:
                operators.run_ours(operator, kind, kit.target, "cpu")


def _warn_of_gaps(kit: Kit, variants: Variants, is_whole: bool) -> None:
    if variants.left_out:
        settings = " ".join(dict.fromkeys(variants.left_out))
        print(f"warning: over the budget, so left out: {settings}", file=sys.stderr)
    small = {case.name for case in SMALL}
    reached = {s for each in kit.variants if each.case in small for s in each.schedules}
    if is_whole and (missing := [s for s in kit.schedules if s not in reached]):
        print(f"warning: no small case reaches {' '.join(missing)}", file=sys.stderr)


def _build(folder: Path, options: argparse.Namespace) -> Kit:
    compiler = Compiler(options.target)
    schedules, fields = compiler.list_settings(options.chip, options.tune)
    if forced := set(options.tune) & set(schedules):
        raise BuildError(f"--tune takes fields, but {min(forced)} is a schedule")
    kit = Kit(options.target, options.chip, options.tune, schedules)

    folder.mkdir()
    _copy_package(Path(tk_mlir.__file__).parent, folder / "tk_mlir")
    _copy_package(Path(__file__).parent, folder / "gpu")
    (folder / "gpu/start.py").rename(folder / "__main__.py")
    if not kit.is_simulated:
        _download_wheels(folder / "wheels", options.python)

    limit = int(options.megabytes * _MEGABYTE)
    budget = Budget(limit - _count_bytes(folder), options.variants)
    fields = [field for field in fields if options.fields in field.key]
    with contextlib.closing(Archive(folder)) as archive:
        if not options.cases:
            _add_operators(kit, archive, options.operators)
        variants = Variants(kit, compiler, archive, budget)
        _add_variants(kit, variants, fields, options.cases)
    kit.write(folder)
    if _count_bytes(folder) > limit:
        raise BuildError(f"it is over {options.megabytes} MB")
    _warn_of_gaps(kit, variants, is_whole=not options.cases)
    return kit


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/gpu-kit", description=__doc__)
    add = parser.add_argument
    add("folder", type=Path, help="where the kit goes; it must not exist")
    add("--target", choices=["cuda", "cuda-sim"], default="cuda")
    add("--chip", default="sm_90", help="the GPU to tune (default: sm_90)")
    add("--python", default="3.12", help="the GPU machine's Python (default: 3.12)")
    add(
        "--tune",
        type=lambda text: text.split(","),
        default=[],
        metavar="KEY=VALUE,...",
        help="values of fields to start from",
    )
    add(
        "--cases",
        type=str.split,
        default=[],
        metavar="WORDS",
        help="only the cases whose names hold all of these",
    )
    add(
        "--operators",
        type=str.split,
        default=[],
        metavar="WORDS",
        help="only the operators whose names hold all of these; none with --cases",
    )
    add("--fields", default="", metavar="WORD", help="only fields whose names hold it")
    add("--variants", type=int, default=1000, help="most tuned ones (default: 1000)")
    add("--megabytes", type=float, default=40, help="the size limit (default: 40)")
    options = parser.parse_args()
    if options.folder.exists():
        parser.error(f"'{options.folder}' exists")
    return options


def main() -> None:
    options = _parse_arguments()
    try:
        options.folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=options.folder.parent) as staging:
            kit = _build(Path(staging, "kit").absolute(), options)
            Path(staging, "kit").rename(options.folder)
    except (BuildError, OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"cannot build the kit: {error}")
    tuned = sum(bool(variant.base) for variant in kit.variants)
    print(
        f"Built {len(kit.variants)} variants, {tuned} of them tuned, in "
        f"{_count_bytes(options.folder) / _MEGABYTE:.1f} MB. "
        f"Run them with: python3 {options.folder}"
    )


if __name__ == "__main__":
    main()
