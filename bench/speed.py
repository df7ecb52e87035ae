"""Measures pydx beside pystack and py-spy, and prints Markdown tables.

Usage: python3 bench/speed.py [--python NAME] [--rounds N] [dump] [big-core] [run]

The contestants of a row take turns, so that a machine's drift hits them alike.
"""

from __future__ import annotations

import argparse
import contextlib
import os
import resource
import signal
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Callable, Iterator, Mapping, NamedTuple, Sequence

ROOT = Path(__file__).resolve().parent.parent
PYDX = ROOT / "pydx"
WORKLOADS = ROOT / "bench" / "workloads"
USER_CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
ENVS = Path(os.environ.get("PYDX_CACHE", USER_CACHE / "pydx")) / "envs"
PEERS = ENVS / "peers" / "bin"

Command = Sequence[object]
Suite = Callable[[Path, int], None]


class Sample(NamedTuple):
    seconds: float
    megabytes: float
    output: bytes


def measure(command: Command) -> Sample:
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        child = subprocess.Popen([str(word) for word in command], stdout=output, stderr=output)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = status
        output.seek(0)
        text = output.read()
    if status != 0:
        raise SystemExit(f"{command} failed:\n{text.decode(errors='replace')}")
    return Sample(seconds, usage.ru_maxrss / 1024, text)


def race(commands: Sequence[Command], rounds: int) -> list[list[Sample]]:
    """The samples of each command, after one round that only warms the caches."""
    table = [[measure(command) for command in commands] for _ in range(rounds + 1)]
    return [list(column) for column in zip(*table[1:])]


def wall(samples: list[Sample]) -> float:
    return statistics.median(sample.seconds for sample in samples)


def cell(samples: list[Sample]) -> str:
    if any(b"descend" not in sample.output for sample in samples):
        raise SystemExit(f"a dump lacks the workload's frames:\n{samples[0].output!r}")
    return f"{wall(samples) * 1000:.0f} ms, {max(sample.megabytes for sample in samples):.0f} MB"


def row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def header(*titles: str) -> None:
    print()
    row(*titles)
    print("|" + "---|" * len(titles))


@contextlib.contextmanager
def deep(python: Path, megabytes: int = 0) -> Iterator[tuple[subprocess.Popen[bytes], Path]]:
    """`deep.py 32 50`, and the folder in which it would leave a core."""
    with tempfile.TemporaryDirectory(prefix="pydx-bench") as folder:
        command = [str(python), str(WORKLOADS / "deep.py"), "32", "50", str(megabytes)]
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as child:
            try:
                assert child.stdout is not None
                child.stdout.readline()
                yield child, Path(folder)
            finally:
                child.kill()


def core_of(child: subprocess.Popen[bytes], folder: Path) -> Path:
    unlimited = (resource.RLIM_INFINITY, resource.RLIM_INFINITY)
    resource.prlimit(child.pid, resource.RLIMIT_CORE, unlimited)
    child.send_signal(signal.SIGABRT)
    child.wait()
    for core in folder.iterdir():
        return core
    raise SystemExit("no core was written; set kernel.core_pattern to 'core'")


def dump(python: Path, rounds: int) -> None:
    header("`dump`", "pydx", "pystack", "pydx / pystack", "py-spy")
    with deep(python) as (child, folder):
        for flags in ([], ["--native"]):
            ours, pystack, spy = race(
                [
                    [PYDX, "dump", child.pid, *flags],
                    [PEERS / "pystack", "remote", child.pid, *flags],
                    [PEERS / "py-spy", "dump", "--pid", child.pid, *flags],
                ],
                rounds,
            )
            ratio = f"{wall(ours) / wall(pystack):.2f}"
            row(" ".join(["live", *flags]), cell(ours), cell(pystack), ratio, cell(spy))
        core = core_of(child, folder)
        for flags in ([], ["--native"]):
            ours, pystack = race(
                [[PYDX, "dump", core, *flags], [PEERS / "pystack", "core", core, python, *flags]],
                rounds,
            )
            ratio = f"{wall(ours) / wall(pystack):.2f}"
            row(" ".join(["core", *flags]), cell(ours), cell(pystack), ratio, "")


def big_core(python: Path, rounds: int) -> None:
    header("`dump`", "small core", "4 GB core", "ratio")
    with contextlib.ExitStack() as stack:
        cores = [core_of(*stack.enter_context(deep(python, size))) for size in (0, 4096)]
        os.sync()
        for flags in ([], ["--native"]):
            small, big = race([[PYDX, "dump", core, *flags] for core in cores], rounds)
            ratio = f"{wall(big) / wall(small):.2f}"
            row(" ".join(["core", *flags]), cell(small), cell(big), ratio)


def run(python: Path, rounds: int) -> None:
    header("Work", "alone", "under `run`", "ratio")
    for work, title in [
        ("cpu", "CPU-bound"),
        ("threads", "5,000 threads, one after another"),
        ("processes", "500 processes, one after another"),
    ]:
        command = [python, WORKLOADS / "work.py", work]
        alone, traced = (
            [float(sample.output) for sample in samples]
            for samples in race([command, [PYDX, "run", "--", *command]], rounds)
        )
        ratio = statistics.median(slow / fast for fast, slow in zip(alone, traced))
        medians = (f"{statistics.median(times) * 1000:.0f} ms" for times in (alone, traced))
        row(title, *medians, f"{ratio:.3f}")
    command = [python, WORKLOADS / "work.py", "nothing"]
    starts = race([command, [PYDX, "run", "--", *command]], rounds)
    row("Start-up and exit", *(f"{wall(samples) * 1000:.0f} ms" for samples in starts), "")


def main(usage: str, suites: Mapping[str, Suite], environments: list[str]) -> None:
    parser = argparse.ArgumentParser(description=usage)
    parser.add_argument("--python", default="3.13", help="a version, or 'debian'")
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("suite", nargs="*", default=list(suites))
    arguments = parser.parse_args()
    needed = list(environments)
    python = Path("/usr/bin/python3")
    if arguments.python != "debian":
        needed.append(f"python{arguments.python}")
        python = ENVS / needed[-1] / "bin" / "python"
    if needed:
        subprocess.run([str(ROOT / "tools" / "provision"), *needed], check=True)
    for name in arguments.suite:
        suites[name](python, arguments.rounds)


if __name__ == "__main__":
    main(__doc__, {"dump": dump, "big-core": big_core, "run": run}, ["peers"])
