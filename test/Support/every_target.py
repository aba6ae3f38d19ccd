"""A lit test format that runs each file once for every target."""

import copy
from dataclasses import dataclass

import lit.formats
import lit.Test


@dataclass(frozen=True)
class Target:
    """A way to run programs. Tests can REQUIRE it as `target=NAME`."""

    name: str
    flags: str
    only: tuple = ()
    """The files that it runs; all, if empty."""
    runner: str = "tk-run"


class TargetTest(lit.Test.Test):
    def __init__(self, suite, path_in_suite, config, target):
        config = copy.copy(config)
        config.available_features = {
            *config.available_features,
            f"target={target.name}",
        }
        config.substitutions = [
            *config.substitutions,
            ("%{run}", f"{target.runner} {target.flags}"),
            ("%{flags}", target.flags),
        ]
        super().__init__(suite, path_in_suite, config)
        self.target = target

    def getFullName(self):
        return f"{super().getFullName()} [{self.target.name}]"

    def getExecPath(self):
        """Keeps the targets' temporary files apart."""
        return f"{super().getExecPath()}.{self.target.name}"


class EveryTarget(lit.formats.ShTest):
    def __init__(self, targets):
        super().__init__()
        self.targets = targets

    def getTestsForPath(self, suite, path_in_suite, lit_config, config):
        for _ in super().getTestsForPath(suite, path_in_suite, lit_config, config):
            for target in self.targets:
                if not target.only or path_in_suite[-1] in target.only:
                    yield TargetTest(suite, path_in_suite, config, target)
