"""The kit's __main__.py. It unpacks the wheels that this machine lacks."""

import importlib.util
import sys
import tempfile
import zipfile
from pathlib import Path

if __name__ == "__main__":
    kit = Path(__file__).resolve().parent
    with tempfile.TemporaryDirectory() as folder:
        for wheel in kit.joinpath("wheels").glob("*.whl"):
            if not importlib.util.find_spec(wheel.name.partition("-")[0]):
                with zipfile.ZipFile(wheel) as archive:
                    archive.extractall(folder)
        sys.path.append(folder)
        importlib.import_module("gpu.runner").main(kit)
