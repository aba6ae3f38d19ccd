# RUN: rm -rf %t && mkdir %t && cd %t && %python %s %{source} %{build}
"""Runs the snippets of docs/embedding.md.

An `mlir` block is a file that its first line names, and a `text` block is the
output of the `sh` block before it. Any other block quotes the example, which
downstream.test builds and runs.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

source, build = map(Path, sys.argv[1:])
page = (source / "docs" / "embedding.md").read_text()
quoted = {"cmake": "CMakeLists.txt", "cpp": "main.cpp", "c": "from-c.c"}
blocks = iter(re.findall(r"^```(\w+)\n(.*?)^```", page, re.MULTILINE | re.DOTALL))

ran = 0
for language, text in blocks:
    if language == "mlir":
        Path(text.splitlines()[0].removeprefix("// ")).write_text(text)
    elif language == "sh":
        # The suite's PATH holds LLVM's tools without Debian's suffix.
        command = ["bash", "-eo", "pipefail", "-c", text.replace("-22 ", " ")]
        environment = {**os.environ, "TK": str(build)}
        output = subprocess.check_output(command, env=environment, text=True)
        assert next(blocks) == ("text", output), output
        ran += 1
    else:
        example = (source / "examples" / "embedding" / quoted[language]).read_text()
        for line in text.splitlines():
            assert line in example, line
assert ran
