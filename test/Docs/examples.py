# REQUIRES: x86_64
# RUN: rm -rf %t && %python %s %{source} %{build} %t %if !onednn %{ onednn.md %}
"""Runs the examples of the README and the docs, and follows their links.

Each page starts in a folder that looks like a built checkout, with the README's
model.mlir and an x.npy for it. Then, block by block:

- one that starts with `// NAME` is written to that file;
- `sh` is run, and must print the `text` block after it, if there is one;
- `python` is run, and `print(...)  # TEXT` must print that text;
- other `mlir` must be valid as the body of a function;
- any other must quote a file of examples/, which other tests build and run;
- one after a line `<!-- not run: WHY -->` is passed over.

Further arguments name pages to leave out.
"""

import contextlib
import io
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np

source, build, scratch = map(Path, sys.argv[1:4])
BLOCK = re.compile(r"^(<!-- not run: [^\n]+\n)?```(\w*)\n(.*?)^```", re.M | re.S)
os.environ |= {"TK": str(build), "TK_CACHE_DIR": str(scratch / "cache")}


def run_shell(commands):
    # The suite's PATH holds LLVM's tools without Debian's suffix.
    commands = re.sub(r"\b((?:mlir|llvm)-\w+)-22\b", r"\1", commands)
    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", commands],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert done.returncode == 0, done.stdout
    return done.stdout


def run_python(code, names):
    with contextlib.redirect_stdout(io.StringIO()) as output:
        exec(code, names)
    promised = re.findall(r"^ *print\(.*  # (.*)", code, re.M)
    assert output.getvalue().splitlines() == promised, output.getvalue()


def verify_ops(ops):
    """Values that the ops only use become arguments, of the type that they ask."""
    defined = re.findall(r"^.*? = |%\w+:", ops, re.M)
    free = set(re.findall(r"%\w+", ops)) - set(re.findall(r"%\w+", " ".join(defined)))
    types = dict.fromkeys(free, "none")
    while True:
        arguments = ", ".join(f"{name}: {type}" for name, type in types.items())
        function = f"func.func @f({arguments}) {{\n{ops}return\n}}"
        done = subprocess.run("tk-opt", input=function, capture_output=True, text=True)
        if done.returncode == 0:
            return
        asked = re.search(r"value '(%\w+)' expects .* '(.*)' vs 'none'", done.stderr)
        assert asked, done.stderr
        types[asked[1]] = asked[2]


def check_quotation(text):
    lines = [line.strip() for line in text.splitlines()]
    examples = [path.read_text() for path in source.glob("examples/*/*.*")]
    assert any(all(line in example for line in lines) for example in examples)


def file_name(block):
    named = re.match(r"// (\w+\.\w+)\n", block)
    return named and named[1]


def run_page(page):
    names, printed = {}, None
    for skipped, language, block in BLOCK.findall(page.read_text()):
        if skipped or not language:
            continue
        # Shown only if the test fails.
        print(f"{page.name}: {block.splitlines()[0]}", file=sys.stderr)
        if name := file_name(block):
            Path(name).write_text(block)
        elif language == "sh":
            printed = run_shell(block)
        elif language == "text":
            assert block == printed, printed
        elif language == "python":
            run_python(block, names)
        elif language == "mlir":
            verify_ops(block)
        else:
            check_quotation(block)


def check_links(page):
    prose = re.sub(r"`[^`\n]+`", "", BLOCK.sub("", page.read_text()))
    for link in re.findall(r"\]\((?!https:)(.*?)\)", prose):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), f"{page.name}: no {link}"
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
            anchors = [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
            assert anchor in anchors, f"{page.name}: no {link}"


readme = (source / "README.md").read_text()
measured = (source / "docs" / "performance.md").read_text()
for figure in re.findall(r"\d\.\d\dx", readme):
    assert figure in measured, f"the README's {figure} is not in performance.md"

model = next(b for *_, b in BLOCK.findall(readme) if file_name(b) == "model.mlir")
for page in [source / "README.md", *sorted(source.glob("docs/*.md"))]:
    assert page.name == "README.md" or f"(docs/{page.name})" in readme, page
    check_links(page)
    if page.name in sys.argv[4:]:
        continue
    folder = scratch / page.stem
    folder.mkdir(parents=True)
    os.chdir(folder)
    Path("build").symlink_to(build)
    for name in "examples", "runtime":
        Path(name).symlink_to(source / name)
    Path("model.mlir").write_text(model)
    np.save("x.npy", np.ones((2, 4), np.float32))
    run_page(page)
