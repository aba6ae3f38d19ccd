import subprocess
import sys
from pathlib import Path

import pytest
import tk_mlir


@pytest.fixture(scope="session", autouse=True)
def session_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TK_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def module(session_cache):
    """Calling is the same for every target, and this one compiles soonest."""
    return tk_mlir.compile(Path(__file__).parent / "Inputs/calls.mlir", "reference")


@pytest.fixture
def python():
    """Starts a fresh interpreter on some code and arguments."""

    def start(code, *arguments, **options):
        command = [sys.executable, "-c", code, *map(str, arguments)]
        return subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options)

    return start
