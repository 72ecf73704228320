"""What the parts share: the settings, scratch folders, and the form of a result."""

import contextlib
import dataclasses
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path

from harness import ROOT

HERE = Path(__file__).resolve().parent
EXAMPLE = ROOT / "deploy" / "examples" / "orders"
MIB = 1 << 20


class Failure(Exception):
    """Its text says all that is worth saying."""


@dataclasses.dataclass
class Table:
    """A part's result. A cell is text or a number."""

    title: str
    columns: list[str]
    rows: list[list] = dataclasses.field(default_factory=list)
    notes: list[str] = dataclasses.field(default_factory=list)


@dataclasses.dataclass
class Lab:
    folder: Path
    seconds: float
    rounds: int
    scale: float
    without: list[str]
    began: float = dataclasses.field(default_factory=time.monotonic)

    @property
    def turns(self) -> int:
        """More than the rounds, since those that are minutes apart differ more."""
        return 2 * self.rounds - 1

    def say(self, text: str) -> None:
        print(f"[{time.monotonic() - self.began:4.0f} s] {text}", file=sys.stderr, flush=True)

    def count(self, full: int) -> int:
        return max(round(full * self.scale), 1)

    @contextlib.contextmanager
    def scratch(self) -> Iterator[Path]:
        """Not in /tmp, which may be in memory, where a sync costs nothing."""
        with tempfile.TemporaryDirectory(dir=self.folder, prefix="scratch-") as name:
            yield Path(name)

    @contextlib.contextmanager
    def attempt(self, what: str, errors: list[str]) -> Iterator[None]:
        """Adds a failure to the errors, and goes on."""
        self.say(what)
        try:
            yield
        except Exception as error:
            if not isinstance(error, Failure):
                traceback.print_exc()
            errors.append(f"{what}: {str(error).strip() or type(error).__name__}")
            self.say(f"FAILED: {errors[-1]}")

    def tabulate(self, parts: dict[str, Callable], chosen: list[str]) -> Iterator[tuple[str, dict]]:
        """A part yields its Table and then each row, so a failure keeps the rows before it."""
        for name in chosen:
            errors, tables = [], []
            with self.attempt(name, errors):
                for made in parts[name](self):
                    if isinstance(made, Table):
                        tables.append(made)
                    else:
                        tables[-1].rows.append(made)
            yield name, {"errors": errors, "tables": list(map(dataclasses.asdict, tables))}

    def sync_ms(self) -> float:
        with self.scratch() as folder, open(folder / "probe", "wb", buffering=0) as file:
            def append() -> None:
                file.write(bytes(4096))
                os.fdatasync(file.fileno())

            return statistics.median(timeit.repeat(append, number=1, repeat=50)) * 1000

    def describe_machine(self) -> dict:
        model = re.search(r"(?m)^model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
        return {
            "processor": model[1] if model else os.uname().machine,
            "cores": len(os.sched_getaffinity(0)),
            "memory_gib": round(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30),
            "file_system": output_of("findmnt", "-no", "FSTYPE", "-T", self.folder).split()[-1],
            "sync_ms": self.sync_ms(),
            "load_average": os.getloadavg()[0],
        }


def output_of(*command, **keywords) -> str:
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **keywords)
    if result.returncode != 0:
        raise Failure(f"{Path(command[0]).name} failed: {(result.stderr or result.stdout)[-1000:]}")
    return result.stdout
