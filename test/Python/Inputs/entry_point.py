"""torch.compile would find tk's back end. This needs no PyTorch."""

from importlib.metadata import entry_points
from pathlib import Path

import tk_mlir

(backend,) = entry_points(group="torch_dynamo_backends", name="tk")
site = Path(tk_mlir.__file__).parents[1]
module = site.joinpath(*backend.module.split("."))
files = module / "__init__.py", module.with_suffix(".py")
assert backend.attr and any(file.is_file() for file in files), backend
