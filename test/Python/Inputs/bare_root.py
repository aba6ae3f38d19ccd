"""Installs a wheel in a root that has only this Python, and uses it there.

usage: python bare_root.py WHEEL FOLDER [LIBRARIES...]

The root has no shell, compiler or LLVM. Beside Python it has pip, the wheel's
dependencies, and the system libraries that they load. The files in the folders
LIBRARIES, such as an older C library's, stand in for this system's.
"""

import re
import shlex
import subprocess
import sys
import sysconfig
from importlib.metadata import distribution
from pathlib import Path

TEMPORARY = "/50% full"
wheel, folder, *others = (Path(path).resolve() for path in sys.argv[1:])
source = Path(__file__).resolve().parents[3]
stand_ins = {file.name: file for other in others for file in other.iterdir()}
python = Path(sys.executable).resolve()


def find_packages():
    for package in map(distribution, ["ml_dtypes", "numpy", "pip"]):
        for name in {file.parts[0] for file in package.files} - {".."}:
            yield Path(package.locate_file(name))


def find_libraries(binaries):
    """What they load, as ldd finds it."""
    listing = subprocess.run(["ldd", *binaries], capture_output=True, text=True).stdout
    libraries = {Path(path) for path in re.findall(r"(/.*) \(0x", listing)}
    # Every glibc has these, though nothing that is built on a new one loads them.
    libc = next(path for path in libraries if path.name == "libc.so.6")
    return libraries | {libc.with_name(n) for n in ("libdl.so.2", "libpthread.so.0")}


def describe_root():
    """bubblewrap's options."""
    stdlib = Path(sysconfig.get_path("stdlib"))
    packages = list(find_packages())
    modules = [file for package in packages for file in package.rglob("*.so")]
    files = {python: python, stdlib: stdlib, Path("/dist", wheel.name): wheel}
    files |= {Path("/packages", package.name): package for package in packages}
    modules += stdlib.glob("lib-dynload/*.so")
    for library in find_libraries([python, *modules]):
        if not any(package in library.resolve().parents for package in packages):
            # Another C library's loader knows nothing of Debian's folders.
            inside = Path("/lib64", library.name) if stand_ins else library
            files[inside] = stand_ins.get(library.name, library)
    options = ["--proc", "/proc", "--dev", "/dev", "--tmpfs", TEMPORARY]
    for inside, outside in files.items():
        options += ["--ro-bind", outside, inside]
    if (stdlib / "site-packages").exists():
        options += ["--tmpfs", stdlib / "site-packages"]
    return [*options, "--bind", folder, "/home", "--chdir", "/home"]


folder.mkdir()
root = describe_root()
environment = {
    "HOME": "/home",
    "PATH": "/home/venv/bin",
    "PYTHONPATH": "/packages",
    "TMPDIR": TEMPORARY,
}
environment = [word for pair in environment.items() for word in ("--setenv", *pair)]


def run(*command):
    sandbox = ["bwrap", "--unshare-all", "--clearenv", *environment, *root]
    done = subprocess.run([*sandbox, *command], stdout=subprocess.PIPE, text=True)
    assert done.returncode == 0
    return done.stdout


def check_contents():
    assert wheel.stat().st_size < 100e6
    assert re.fullmatch(r"tk_mlir-[\d.]+-cp310-abi3-manylinux.*", wheel.name)


def install():
    run(python, "-m", "venv", "--without-pip", "venv")
    options = ["--no-index", "--no-compile", "--disable-pip-version-check"]
    run("python", "-m", "pip", "install", *options, f"/dist/{wheel.name}")


def check_readme():
    """Its program, its lines that start a tool, and its first Python."""
    readme = (source / "README.md").read_text()

    def find_block(language, start=""):
        return re.search(f"^```{language}\n({start}.*?)^```", readme, re.M | re.S)[1]

    (folder / "model.mlir").write_text(find_block("mlir", "// model.mlir"))
    lines = re.findall(r"^(?:build/bin/)?(tk-\w+ .*)", readme, re.M)
    commands = [shlex.split(line, comments=True) for line in lines]
    assert {command[0] for command in commands} == {"tk-compile", "tk-opt", "tk-run"}
    assert "".join(run(*command) for command in commands) == find_block("text")
    assert "llvm.func" in (folder / "llvm.mlir").read_text()
    assert "main" in run(
        "python", "-c", "import tk_mlir as t; print(t.load('model.so'))"
    )

    code = find_block("python", "import numpy")
    promised = re.findall(r"^print\(.*  # (.*)", code, re.M)
    assert promised and run("python", "-c", code).splitlines() == promised


def run_script(name):
    run("python", "-c", Path(__file__).with_name(name).read_text())


check_contents()
install()
check_readme()
run_script("every_target.py")
run_script("entry_point.py")
