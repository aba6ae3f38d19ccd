"""What a built kit holds: variants of each case, and their libraries."""

import dataclasses
import json
from dataclasses import dataclass, field
from pathlib import Path

import tk_mlir

# The untuned variants. All but STATIC have dynamic sizes.
DYNAMIC = "dynamic"
STATIC = "static"
UNCHECKED = "unchecked"
# What tk-compile makes without --chip.
DEFAULT_CHIP = "sm_80"

# What the compiler, or a call, says of a forced schedule that does not fit.
ILLEGAL = "it is legal only if"


@dataclass
class Variant:
    """One way to compile a case."""

    case: str
    name: str
    library: str
    # The untuned variant that a tuned one is compared with.
    base: str = ""
    # Each argument of --tune that gives this library.
    settings: list[str] = field(default_factory=list)
    # The schedules that it takes whatever the data, as KEY=NAME.
    schedules: list[str] = field(default_factory=list)


@dataclass
class Kit:
    target: str
    chip: str
    # The fields that the builder's --tune changed, as KEY=VALUE.
    tune: list[str]
    # All that the compiler has, as KEY=NAME.
    schedules: list[str]
    # The values of fields that variants try, as KEY=VALUE.
    fields: list[str] = field(default_factory=list)
    variants: list[Variant] = field(default_factory=list)
    # The names of the operators that it can run, and a library for the digest of each
    # of their programs.
    operators: list[str] = field(default_factory=list)
    programs: dict[str, str] = field(default_factory=dict)
    # Where a run has unpacked the libraries.
    unpacked: Path = Path()

    @staticmethod
    def read(folder: Path) -> "Kit":
        contents = json.loads((folder / "kit.json").read_text())
        contents["variants"] = [Variant(**each) for each in contents["variants"]]
        return Kit(**contents)

    def write(self, folder: Path) -> None:
        contents = dataclasses.asdict(self)
        del contents["unpacked"]
        (folder / "kit.json").write_text(json.dumps(contents))

    @property
    def is_simulated(self) -> bool:
        return self.target == "cuda-sim"

    def variants_of(self, case: str) -> dict[str, Variant]:
        return {each.name: each for each in self.variants if each.case == case}

    def path_of(self, variant: Variant) -> Path:
        return self.unpacked / variant.library

    def load(self, variant: Variant) -> tk_mlir.Function:
        return tk_mlir.load(self.path_of(variant)).main
