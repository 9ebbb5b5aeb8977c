#!/usr/bin/env python3
"""Measures the manual's tables on this machine, and writes them into its pages.

    bench/run.py [TABLE...]

With no argument it takes all of them, in about an hour on two cores. It needs Linux with GNU time,
and Open MPI for the table `ranks`. It builds the program, unless the variable FEWMUL names one.
"""

import contextlib
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from commands import growth, interfaces
from generated import disguised, planted
from measure import ROOT
from records import checkerboard, records
from runs import kills, overhead, ranks
from searches import constructions, methods, parts

TABLES = [methods, records, checkerboard, planted, disguised, interfaces, growth, parts]
TABLES += [constructions, kills, overhead, ranks]


def hardware() -> str:
    text = Path("/proc/cpuinfo").read_text()
    model = re.findall(r"model name\s*: (.*)", text) or [os.uname().machine]
    vectors = [name for flag, name in [("avx512f", "AVX-512"), ("avx2", "AVX2")] if flag in text]
    return ", ".join([f"{len(os.sched_getaffinity(0))} cores", model[0], *vectors[:1]])


def publish(name: str, table: str) -> None:
    """Replaces what lies between the table's marker and the next end marker."""
    opening = f"<!-- bench/run.py {name} -->"
    for page in (ROOT / "docs").glob("*.md"):
        before, found, rest = page.read_text(encoding="utf-8").partition(opening)
        if found:
            block = f"{opening}\n{table}\n\n`bench/run.py {name}` on {hardware()}.\n"
            page.write_text(before + block + rest[rest.index("<!-- end -->") :], encoding="utf-8")


def main() -> None:
    tables = {table.__name__: table for table in TABLES}
    if not tables.keys() >= set(sys.argv[1:]):
        sys.exit(f"{__doc__}\nThe tables are {', '.join(tables)}.")
    if "FEWMUL" not in os.environ:
        subprocess.run(["cargo", "build", "--release"], check=True, cwd=ROOT)
    for name in sys.argv[1:] or tables:
        with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
            publish(name, tables[name]())


if __name__ == "__main__":
    main()
