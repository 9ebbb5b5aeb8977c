"""Does one of the jobs in commands.py through the Python package, and prints its seconds."""

import sys
import time

import fewmul


def do(job: list[str], seed: int) -> object:
    match job:
        case ["find", problem, rank, method]:
            return fewmul.find(problem, int(rank), method=method, seed=seed)
        case ["compare", problem, rank, method]:
            return fewmul.compare(problem, int(rank), [method], seed=seed)
        case ["verify", path]:
            return fewmul.load(path).verify()
        case ["show", path]:
            return str(fewmul.load(path))
        case ["convert", path]:
            return fewmul.load(path).save("converted.txt", "text")
        case ["optimize", path]:
            return fewmul.load(path).optimize(steps=1, seed=seed)
        case ["emit", path]:
            return fewmul.load(path).emit("rust")
        case ["report", folder]:
            return fewmul.report(folder, out="report.html")
    sys.exit(f"unknown job {job}")


if __name__ == "__main__":
    started = time.perf_counter()
    do(sys.argv[2:], int(sys.argv[1]))
    print(time.perf_counter() - started)
