"""Builds programs, and a host for them, for sanitizers and for other processors.

usage: platforms.py PLATFORM PROGRAM OUTPUT [TK-COMPILE OPTION...]   writes an object
"""

import fcntl
import hashlib
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

BUILD = Path(shutil.which("tk-compile")).parents[1]
RUNTIME = BUILD / "share/tk/runtime"
HOST = Path(__file__).with_name("host.c")


class BuildError(Exception):
    pass


def run(*command, input=None):
    process = subprocess.run(command, input=input, capture_output=True)
    if process.returncode:
        raise BuildError(process.stderr.decode(errors="replace"))
    return process.stdout


@dataclass(frozen=True)
class Platform:
    name: str
    cc: tuple
    """Compiles C, and links."""
    options: tuple = ()
    """For tk-compile."""
    launcher: tuple = ()
    edit: Callable[[str], str] | None = None
    """Changes the LLVM IR, which `cc` then compiles."""
    passes: str = ""
    """Run on the LLVM IR before that."""
    compiles_original: bool = False
    """Whether the IR must also compile without the edit."""

    def compile_object(self, text, output, options):
        command = ["tk-compile", "-", *self.options, *options, "--no-header"]
        if not self.edit:
            run(*command, "--emit=object", "-o", output, input=text.encode())
            return
        ir = run(*command, "--emit=llvm", "-o", "-", input=text.encode()).decode()
        if self.compiles_original:
            run("llc", "-filetype=null", input=ir.encode())
        edited = self.edit(ir)
        assert edited != ir
        ir = edited.encode()
        if self.passes:
            ir = run("opt", f"-passes={self.passes}", input=ir)
        run(*self.cc, "-fPIC", "-c", "-xir", "-", "-o", output, input=ir)

    def compile_library(self, text, output, options):
        """Unless the platform is native, the runtime is left to the host."""
        if self is NATIVE:
            command = ["tk-compile", "-", *options, "--no-header", "-o", output]
            run(*command, input=text.encode())
            return
        self.compile_object(text, object := output.with_suffix(".o"), options)
        run(*self.cc, "-shared", object, "-lm", "-o", output)
        object.unlink()

    def build_host(self):
        """Returns its command. All tests share one build."""
        sources = [HOST, *([] if self is NATIVE else sorted(RUNTIME.glob("*.c")))]
        inputs = [*sources, *sorted(RUNTIME.rglob("*.h"))]
        key = repr((self.cc, [path.read_bytes() for path in inputs]))
        host = BUILD / "test/hosts" / self.name
        host.parent.mkdir(parents=True, exist_ok=True)
        with host.with_suffix(".key").open("a+") as stamp:
            fcntl.flock(stamp, fcntl.LOCK_EX)
            stamp.seek(0)
            if stamp.read() != (digest := hashlib.sha256(key.encode()).hexdigest()):
                flags = f"-I{RUNTIME}/include", "-g", "-rdynamic", "-pthread"
                run(*self.cc, *sources, *flags, "-o", host)
                stamp.truncate(0)
                stamp.write(digest)
        return [*self.launcher, host]


def sanitized(name, sanitizers, *flags, passes=""):
    """clang instruments only the functions that ask for it."""
    cc = "clang", f"-fsanitize={sanitizers}", "-fno-sanitize-recover=all", *flags
    asks = rf"sanitize_{sanitizers.partition(',')[0]} \g<0>"
    return Platform(name, cc, edit=partial(re.sub, '"target-cpu"', asks), passes=passes)


# vscalef, with all lanes in use: x * 2^floor(y), for a power that f64 holds. Its cases
# for an infinite y are left out, and NaN stands for them.
SCALE = """
define private {0} @scale.{kind}.512(
    {0} %x, {0} %y, {0} %unused, i{lanes} %mask, i32 %rounding) {{
  %floor = call {0} @llvm.floor({0} %y)
  %above = call {0} @llvm.maxnum({0} %floor, {0} splat ({element} -1022.0))
  %within = call {0} @llvm.minnum({0} %above, {0} splat ({element} 1023.0))
  %n = fptosi {0} %within to <{lanes} x i64>
  %field = add <{lanes} x i64> %n, splat (i64 1023)
  %bits = shl <{lanes} x i64> %field, splat (i64 52)
  %power = bitcast <{lanes} x i64> %bits to <{lanes} x double>
  %wide = {widen} {0} %x to <{lanes} x double>
  %exact = fmul <{lanes} x double> %wide, %power
  %rounded = {narrow} <{lanes} x double> %exact to {0}
  %zero = fsub {0} %y, %y
  %result = fadd {0} %rounded, %zero
  ret {0} %result
}}
"""


def define_scale(declaration):
    type, lanes, element, kind = declaration.groups()
    widen, narrow = ("fpext", "fptrunc") if element == "float" else ["bitcast"] * 2
    return SCALE.format(
        type, lanes=lanes, element=element, kind=kind, widen=widen, narrow=narrow
    )


def without_avx512(ir):
    """Spells out the permutations and the scaling, the only intrinsics of AVX-512."""

    def define(declaration):
        type, width, lane, name = declaration.groups()
        lines = [f"%lanes = and {type} %given, splat ({lane} {int(width) - 1})"]
        for i in range(int(width)):
            lines += [
                f"%i{i} = extractelement {type} %lanes, i32 {i}",
                f"%x{i} = extractelement {type} %v0, {lane} %i{i}",
                f"%v{i + 1} = insertelement {type} %v{i}, {lane} %x{i}, i32 {i}",
            ]
        head = f"define private {type} {name}({type} %v0, {type} %given) {{"
        return "\n".join([head, *lines, f"ret {type} %v{width} }}"])

    ir = ir.replace('"target-cpu"="sapphirerapids"', "")
    ir = ir.replace("@llvm.x86.avx512.permvar", "@permute")
    ir = ir.replace("@llvm.x86.avx512.mask.scalef", "@scale")
    ir = re.sub(r"declare (<(\d+) x (\w+)>) @scale\.(\w+)\.512\(.*", define_scale, ir)
    return re.sub(r"declare (<(\d+) x (\w+)>) (@permute\S*?)\(.*", define, ir)


NATIVE = Platform("native", ("cc", "-O1"))

PLATFORMS = {
    platform.name: platform
    for platform in [
        NATIVE,
        # Calls compile much faster than inline checks do.
        sanitized(
            "asan",
            "address,undefined",
            "-fsanitize-address-outline-instrumentation",
        ),
        # It overlooks wide and masked accesses.
        sanitized(
            "tsan",
            "thread",
            passes="scalarize-masked-mem-intrin,scalarizer<load-store>",
        ),
        Platform(
            "aarch64",
            ("aarch64-linux-gnu-gcc", "-O1"),
            ("--triple=aarch64-linux-gnu",),
            ("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"),
        ),
        # The schedules for 512 bits, whose vectors LLVM splits for this processor.
        Platform(
            "avx512",
            ("clang", "-march=native"),
            ("--chip=sapphirerapids",),
            edit=without_avx512,
            compiles_original=True,
        ),
    ]
}

if __name__ == "__main__":
    name, program, output, *options = sys.argv[1:]
    PLATFORMS[name].compile_object(Path(program).read_text(), output, options)
