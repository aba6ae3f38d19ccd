"""Starts a worker for each library, all with the same threads and allocator."""

import json
import os
import pickle
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from .peers import MODULES
from .peers.native import FOLDER
from .worker import Job

# malloc keeps freed memory mapped, in huge pages, so nobody pays for page faults.
_MALLOC = {"mmap_max": 0, "trim_threshold": 2**40, "arena_max": 1, "hugetlb": 1}


class Absent(Exception):
    """A library did not start."""


@dataclass(frozen=True)
class Runner:
    threads: int
    # For this run alone, so that tk's compile times are real.
    scratch: Path
    # Logs, and the peers' compiled code.
    output: Path
    wrapper: list[str]

    def answers(self, job: Job, versions: dict[str, str]) -> Iterator[Any]:
        """One for each task. A task that kills its worker gets the cause, as a str."""
        log = self.output / "logs" / f"{MODULES[job.library]}.txt"
        log.parent.mkdir(exist_ok=True)
        while job.tasks:
            with self._start(job, log) as worker:
                assert worker.stdout
                if not (version := worker.stdout.readline()):
                    raise Absent(_cause_of_death(worker, log))
                versions[job.library] = json.loads(version)
                for line in worker.stdout:
                    job = replace(job, tasks=job.tasks[1:])
                    yield json.loads(line)
                if job.tasks:
                    job = replace(job, tasks=job.tasks[1:])
                    yield _cause_of_death(worker, log)

    def _start(self, job: Job, log: Path) -> "subprocess.Popen[bytes]":
        file = self.scratch / "job"
        file.write_bytes(pickle.dumps(job))
        program = f"from {__package__}.worker import main; main()"
        command = [sys.executable, "-c", program, str(file)]
        with log.open("w") as errors:
            return subprocess.Popen(
                command if job.compile_only else self.wrapper + command,
                env=self._environment(),
                stdout=subprocess.PIPE,
                stderr=errors,
            )

    def _environment(self) -> dict[str, str]:
        # OPENBLAS_CORETYPE and the like would hold NumPy to an older kernel.
        inherited = {k: v for k, v in os.environ.items() if "OPENBLAS" not in k}
        return inherited | {
            "GLIBC_TUNABLES": ":".join(
                f"glibc.malloc.{name}={value}" for name, value in _MALLOC.items()
            ),
            **{f"{x}_NUM_THREADS": str(self.threads) for x in ("TK", "OMP", "MKL")},
            # Intel's packages put their libraries here.
            "LD_LIBRARY_PATH": str(FOLDER),
            "TK_CACHE_DIR": str(self.scratch),
            "TK_BENCH_CACHE": str(self.output / "cache"),
        }


def _cause_of_death(worker: "subprocess.Popen[bytes]", log: Path) -> str:
    if (status := worker.wait()) < 0:
        return f"killed by signal {-status}"
    return log.read_text(errors="replace").strip().rpartition("\n")[2]
