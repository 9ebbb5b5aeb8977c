"""Run directories and clusters: what a kill loses, and what checkpoints and messages cost."""

import math
import os
import random
import subprocess
import time
from pathlib import Path

from measure import PROGRAM, ROOT, Run, find, run, table

# Each is out of reach, so that it runs for its whole time.
SEARCHES = {
    "auto": "4x5x5 --rank 70",
    "flip": "4x5x5 --rank 70 --method flip",
    "genetic": "3x4x4 --rank 35 --method genetic",
    "numeric": "3x4x4 --rank 35 --method numeric",
    "network": "3x3x3 --rank 21 --method network",
    "genetic, preset paper": "3x3x3 --rank 21 --method genetic --preset paper",
}
KILLS = 20
# A run's first checkpoint is due after this many seconds.
FIRST_CHECKPOINT = 2.0
SECONDS = 10
DAY = 86400
CLUSTER_ROOT = ROOT / "target" / "benchmark-mpi"


def standing(path: Path) -> tuple[float, float]:
    """The rank and error of a saved scheme, which must be readable."""
    if not path.exists():
        return (math.inf, math.inf)
    verdict = run(PROGRAM, "verify", path, "--json").result
    return (verdict["rank"], verdict.get("error", 0.0))


def kills() -> str:
    def row(number: int, name: str) -> list[object]:
        rng, best = random.Random(number), Path(f"killed-{number}", "best.json")
        search = f"{SEARCHES[name]} --run {best.parent} --threads 1"
        losses, failures, previous = 0, 0, standing(best)
        for kill in range(KILLS):
            # The moments cluster around the start, a last checkpoint and a periodic one.
            limit, moment = [(0.05, 0.0), (0.05, 0.05), (60, FIRST_CHECKPOINT)][kill % 3]
            words = [PROGRAM, "find", *search.split(), "--seed=1", f"--time={limit}"]
            process = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            time.sleep(moment + rng.uniform(0, 0.05 if limit < 1 else 0.3))
            process.kill()
            failures += process.wait() == 2
            losses += standing(best) > previous
            previous = standing(best)
        return [name, KILLS, losses, failures, f"{find(f'{search} --time 0.1').result['steps']:,}"]

    header = "method | kills | best scheme lost | failed to resume | steps kept"
    return table(header, (row(*case) for case in enumerate(SEARCHES)))


def rate(one: Run) -> float:
    return float(one.result["steps"] / one.result["seconds"])


def overhead() -> str:
    def row(number: int, name: str) -> list[object]:
        search, folder = f"{SEARCHES[name]} --time {SECONDS}", Path(f"timed-{number}")
        plain, kept = rate(find(search)), rate(find(f"{search} --run {folder}"))
        history = (folder / "history.csv").read_text().splitlines()[1:]
        last = [line for line in history if line.split(",")[0] == history[-1].split(",")[0]]
        # Each sample waits for a hundredth of the run's age, and later rows have more digits.
        samples = math.log(DAY / SECONDS) / math.log(1.01)
        growth = samples * sum(len(line) + 12 for line in last)
        size = sum(path.stat().st_size for path in folder.iterdir())
        return [
            name,
            f"{kept / plain:.1%}",
            f"{size / 1e6:.2g} MB",
            f"{(size + growth) / 1e6:.2g} MB",
        ]

    header = f"method | steps per second, against no `--run` | disk after {SECONDS} s | after a day"
    return table(header, (row(*case) for case in enumerate(SEARCHES)))


def ranks() -> str:
    install = "cargo install --path crates/fewmul --features mpi --locked --force --root"
    subprocess.run([*install.split(), CLUSTER_ROOT], check=True, cwd=ROOT)
    launcher = ["mpirun", "-n", "2", *["--allow-run-as-root"] * (os.geteuid() == 0)]

    def row(name: str) -> list[object]:
        search = f"find {SEARCHES[name]} --time {SECONDS} --seed 1 --json --threads".split()
        threads = run(CLUSTER_ROOT / "bin" / "fewmul", *search, 2)
        cluster = run(*launcher, CLUSTER_ROOT / "bin" / "fewmul", *search, 1)
        counts = {"offers_sent": 0, "offer_bytes": 0, "result_bytes": 0} | cluster.result["counts"]
        offers = counts["offers_sent"]
        size = f"{counts['offer_bytes'] / offers:,.0f}" if offers else ""
        traffic = [counts["offer_bytes"] / 2 / SECONDS, counts["result_bytes"] / SECONDS]
        return [name, f"{rate(cluster) / rate(threads):.0%}", size, *(f"{x:,.0f}" for x in traffic)]

    header = "method | two ranks against two threads | bytes in an offer"
    return table(f"{header} | offers, bytes/s for a rank | results, bytes/s", map(row, SEARCHES))
