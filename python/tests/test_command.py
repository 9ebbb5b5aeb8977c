"""The wheel's `fewmul` command behaves as the binary does."""

import json
import os
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

import fewmul

COMMAND = Path(sysconfig.get_path("scripts"), "fewmul")


def run(words, **streams):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams}
    return subprocess.Popen([COMMAND, *words.split()], text=True, **streams)


@pytest.mark.parametrize(
    ("words", "status", "text"),
    [
        ("--version", 0, f"fewmul {fewmul.__version__}\n"),
        ("find 2x2x2 --rank 6", 1, "impossible"),
        ("fnid", 2, "'find'"),
    ],
)
def test_exit_status(words, status, text):
    child = run(words)
    assert text in "".join(child.communicate()) and child.returncode == status


def test_the_same_seed_gives_the_same_scheme_as_in_python():
    run("find 2x2x3 --rank 11 --method genetic --seed 3 --threads 1 --out s.json").communicate()
    here = fewmul.find("2x2x3", 11, method="genetic", seed=3, threads=1)
    assert here.save("here.json").read_text() == Path("s.json").read_text()


def test_ctrl_c_ends_a_search_with_its_result():
    child = run("find 3x3x3 --rank 19 --time 1h --json")
    assert child.stderr.readline().startswith("searching")
    child.send_signal(signal.SIGINT)
    out, err = child.communicate()
    assert (child.returncode, json.loads(out)["status"]) == (1, "not_found")
    assert "interrupted" in err and "Traceback" not in err


def test_ctrl_c_ends_a_command_that_waits_for_input():
    os.mkfifo("fifo")
    child = run("verify fifo")
    with open("fifo", "w"):
        child.send_signal(signal.SIGINT)
        assert (child.communicate(), child.returncode) == (("", ""), -signal.SIGINT)


def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    child = run("completions bash", stdout=writer)
    os.close(writer)
    assert (child.communicate()[1], child.returncode) == ("", 0)


def test_the_command_starts_without_numpy():
    script = "import sys, fewmul.__main__; sys.exit('numpy' in sys.modules)"
    assert subprocess.call([sys.executable, "-c", script]) == 0
