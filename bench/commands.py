"""Every command through each interface, and how the commands on files grow with their input."""

import json
import subprocess
import sys
from pathlib import Path

from measure import PROGRAM, RELEASE, ROOT, Run, duration, find, memory, run, table, timing

SEEDS = range(1, 10)
ENVIRONMENT = ROOT / "target" / "benchmark-python"
FILES = {"2x2x2": 7, "4x4x4": 49, "8x8x8": 340, "16x16x16": 2380, "32x32x32": 16660}
FILES |= {"poly:8": 27, "poly:32": 243, "poly:128": 2187}
# A job is a command and its operands, which timings.py and the example `timings` also take.
JOBS = [
    *(f"find 2x2x2 7 {method}" for method in ("auto", "flip", "genetic", "numeric", "network")),
    *(f"find 3x3x5 36 {method}" for method in ("auto", "flip", "genetic")),
    *(f"find 3x3x3 23 {method}" for method in ("numeric", "network")),
    *(
        f"{command} {problem}.json"
        for command in ("verify", "show", "convert", "optimize", "emit")
        for problem in ("2x2x2", "16x16x16")
    ),
    "compare 2x2x2 7 genetic",
    "compare 3x3x3 23 genetic",
    "report short",
    "report long",
]


def write_files(*problems: str) -> None:
    for problem in problems:
        find(f"{problem} --rank {FILES[problem]} --out {problem}.json")


def through_command_line(job: str, seed: int) -> Run:
    command, subject, *rest = job.split()
    options = {
        "find": "--rank {} --method {} --seed {seed}",
        "compare": "--rank {} --method {} --seed {seed}",
        "convert": "--to text",
        "optimize": "--steps 1 --seed {seed}",
        "emit": "--lang rust",
        "report": "--out report.html",
    }.get(command, "")
    return run(PROGRAM, command, subject, *options.format(*rest, seed=seed).split())


def interfaces() -> str:
    subprocess.run(["cargo", "build", "--release", "--example", "timings"], check=True, cwd=ROOT)
    subprocess.run([sys.executable, "-m", "venv", ENVIRONMENT], check=True)
    subprocess.run([ENVIRONMENT / "bin" / "pip", "install", "--quiet", ROOT], check=True)
    write_files("2x2x2", "16x16x16")
    find("2x2x2 --method genetic --run short")
    find("3x3x3 --rank 23 --method genetic --preset paper --steps 5000000 --run long")
    callers = [
        [RELEASE / "examples" / "timings"],
        [ENVIRONMENT / "bin" / "python", ROOT / "bench" / "timings.py"],
    ]

    def row(job: str) -> list[str]:
        runs = [through_command_line(job, seed) for seed in SEEDS]
        cells = [f"{timing(one.score(one.wall) for one in runs)}, {memory(runs)}"]
        for caller in callers:
            runs = [run(*caller, seed, *job.split()) for seed in SEEDS]
            cells.append(f"{timing(float(one.output) for one in runs)}, {memory(runs)}")
        return [f"`{job}`", *cells]

    return table("job | command line | library | Python", map(row, JOBS))


def growth() -> str:
    commands = ["verify", "convert", "optimize", "emit"]
    write_files(*FILES)

    def row(problem: str) -> list[object]:
        path = Path(f"{problem}.json")
        scheme = json.loads(path.read_text())
        nonzeros = sum(len(row) - row.count(0) for key in "uvw" for row in scheme[key])
        runs = (through_command_line(f"{command} {path}", 1) for command in commands)
        cells = [f"{duration(one.wall)}, {memory([one])}" for one in runs]
        size = f"{path.stat().st_size / 1e3:,.0f} kB"
        return [f"`{problem}`", f"{FILES[problem]:,}", f"{nonzeros:,}", size, *cells]

    return table(f"problem | rank | nonzeros | file | {' | '.join(commands)}", map(row, FILES))
