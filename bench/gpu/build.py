"""Builds the kit: a folder that needs only an NVIDIA driver, Python and PyTorch."""

import argparse
import importlib.metadata
import os
import platform
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import tk_mlir
from tk_mlir._tools import find_tool

from .cases import library_name, make_cases


def write_programs(folder: Path) -> list[Path]:
    programs = {library_name(case): case.program() for case in make_cases(False)}
    for name, text in programs.items():
        (folder / f"{name}.mlir").write_text(text)
    return sorted(folder.glob("*.mlir"))


def _compile(folder: Path, target: str, chip: str) -> None:
    def compile_one(program: Path) -> None:
        options = f"--target={target}", f"--chip={chip}", "--no-header"
        library = program.with_suffix(".so")
        command = find_tool("tk-compile"), program, *options, "-o", library
        subprocess.run(command, check=True)

    folder.mkdir()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(compile_one, write_programs(folder)))


def _copy_package(source: Path, folder: Path) -> None:
    folder.mkdir()
    for file in source.glob("*.py"):
        shutil.copy(file, folder)


def _download_wheels(folder: Path, python: str) -> None:
    """tk_mlir needs these two, and PyTorch brings neither."""
    names = "numpy", "ml_dtypes"
    pins = [f"{name}=={importlib.metadata.version(name)}" for name in names]
    options = [f"--python-version={python}", "--only-binary=:all:", "--no-deps"]
    for glibc in "2014", "_2_28":
        options.append(f"--platform=manylinux{glibc}_{platform.machine()}")
    command = sys.executable, "-m", "pip", "download", "-q", "-d", str(folder)
    subprocess.run([*command, *options, *pins], check=True)


def _build(kit: Path, options: argparse.Namespace) -> None:
    kit.mkdir()
    _compile(kit / "lib", options.target, options.chip)
    _copy_package(Path(tk_mlir.__file__).parent, kit / "tk_mlir")
    _copy_package(Path(__file__).parent, kit / "gpu")
    (kit / "gpu/start.py").rename(kit / "__main__.py")
    (kit / "target").write_text(options.target + "\n")
    if options.target == "cuda":
        _download_wheels(kit / "wheels", options.python)


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/gpu-kit", description=__doc__)
    add = parser.add_argument
    add("folder", type=Path, help="where the kit goes; it must not exist")
    add("--target", choices=["cuda", "cuda-sim"], default="cuda")
    add("--chip", default="sm_80", help="the oldest GPU to run on (default: sm_80)")
    add("--python", default="3.12", help="the GPU machine's Python (default: 3.12)")
    options = parser.parse_args()
    if options.folder.exists():
        parser.error(f"'{options.folder}' exists")
    try:
        options.folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=options.folder.parent) as staging:
            _build(Path(staging, "kit").absolute(), options)
            Path(staging, "kit").rename(options.folder)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"cannot build the kit: {error}")
    print(f"Built the kit. Run it with: python3 {options.folder}")


if __name__ == "__main__":
    main()
