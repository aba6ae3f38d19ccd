import itertools
import os
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from device_arrays import make_cupy
from tk_mlir._module import open_library


@pytest.fixture
def cupy(monkeypatch):
    """Stands in for CuPy, on the simulator."""
    monkeypatch.setitem(sys.modules, "cupy", make_cupy(SimpleNamespace(ptr=0)))


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Loads a library that has not yet met the stand-in driver, which is beside it."""
    import stand_ins

    monkeypatch.setitem(sys.modules, "cupy", stand_ins.cupy)
    stand_ins.driver.countdown = stand_ins.driver.captured = 0
    stand_ins.take_calls()
    folder = Path(os.environ["LD_LIBRARY_PATH"])
    paths = (tmp_path / f"{i}.so" for i in itertools.count())
    return lambda name="calls.so": open_library(shutil.copy(folder / name, next(paths)))
