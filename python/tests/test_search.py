"""Searches: their options, their progress, and every way in which they can end."""

import signal
import threading
from pathlib import Path

import pytest

import fewmul

ENDLESS = {"problem": "3x3x3", "rank": 19, "seed": 1, "threads": 1, "time": 3600}


def test_a_problem_is_a_name_equations_a_file_or_a_tensor():
    equations = "re = a*c - b*d; im = a*d + b*c"
    Path("map.txt").write_text(equations)
    for problem in ["complex", equations, Path("map.txt"), fewmul.Problem("complex").tensor]:
        scheme = fewmul.find(problem, rank=3, method="genetic", seed=1)
        assert scheme.rank == 3 and scheme.verify().status == "exact"
    with pytest.raises(ValueError, match="is the input"):
        fewmul.find("map.txt", out="map.txt")


def test_options_reach_the_search():
    options = {"method": "genetic", "settings": {"population": 3}, "seed": 5, "threads": 1}
    first, second = (fewmul.find("2x2x3", 11, **options, out="s.json") for _ in range(2))
    assert (first.u == second.u).all() and first.details["seed"] == 5
    assert "population=3" in Path("s.json").read_text()
    assert fewmul.find("2x2x2", cost={"mul": 2}, steps=20_000, seed=1).rank == 8
    for start in [first, "s.json"]:
        assert fewmul.find("2x2x3", 11, start=start).details["origin"] == "the given scheme"


@pytest.mark.parametrize(
    ("options", "error", "reason"),
    [
        ({"rank": 6}, fewmul.Impossible, "Winograd"),
        ({"rank": -1}, ValueError, "not from 0"),
        ({"rank": 7.5}, TypeError, "integer"),
        ({"seed": 2**64}, ValueError, "not from 0"),
        ({"threads": 0}, ValueError, "at least 1"),
        ({"time": float("nan")}, ValueError, "seconds"),
        ({"ring": "gf4"}, ValueError, "not a prime"),
        ({"method": "genetik"}, ValueError, "genetic"),
        ({"method": "genetic", "settings": {"populaton": 3}}, ValueError, "did you mean"),
        ({"cost": {"div": 1}}, ValueError, "cannot read the cost"),
        ({"progress": True}, TypeError, "function"),
        ({"out": "absent/s.json"}, FileNotFoundError, "cannot write"),
    ],
)
def test_bad_options_are_ordinary_exceptions(options, error, reason):
    with pytest.raises(error, match=reason):
        fewmul.find("2x2x2", **options)


def test_a_miss_raises_and_carries_what_it_reached():
    with pytest.raises(fewmul.NotFound, match="the steps ran out") as miss:
        fewmul.find(**ENDLESS, method="numeric", steps=1000)
    assert miss.value.best is fewmul.last_best()
    assert miss.value.best.verify().status == "approximate" and not miss.value.best.verify()


def test_progress_ends_with_the_result():
    heard = []
    scheme = fewmul.find("3x3x3", seed=1, progress=heard.append)
    assert (heard[-1].best.rank, heard[-1].steps) == (23, scheme.details["steps"])
    assert "found by" in str(heard[-1])


@pytest.mark.parametrize(
    ("action", "raised"),
    [
        (lambda: signal.raise_signal(signal.SIGINT), KeyboardInterrupt),
        (lambda: 1 / 0, ZeroDivisionError),
        (lambda: next(iter([])), fewmul.NotFound),
    ],
)
def test_an_interrupted_search_loses_nothing(action, raised):
    def at_23(progress):
        if progress.best and progress.best.rank == 23:
            action()

    with pytest.raises(raised) as caught:
        fewmul.find(**ENDLESS, progress=at_23, run="run", out="s.json")
    kept = [caught.value.best, fewmul.last_best(), fewmul.load("s.json")]
    assert [scheme.rank for scheme in kept if scheme.verify()] == [23] * 3
    with pytest.raises(fewmul.NotFound) as resumed:
        fewmul.find(**ENDLESS, run="run", steps=1)
    assert resumed.value.best.details["steps"] == kept[0].details["steps"]


def test_other_threads_run_during_a_search_and_ctrl_c_ends_it():
    def interrupt_once_saved():
        while not Path("s.json").exists():
            pass
        signal.raise_signal(signal.SIGINT)

    threading.Thread(target=interrupt_once_saved, daemon=True).start()
    with pytest.raises(KeyboardInterrupt) as caught:
        fewmul.find(**ENDLESS, out="s.json")
    assert caught.value.best.verify()


def test_an_interrupted_optimisation_keeps_its_best_program():
    def stop(progress):
        raise KeyError

    with pytest.raises(KeyError) as caught:
        fewmul.find("3x3x3", seed=1).optimize(time=3600, progress=stop)
    assert caught.value.best.rank == 23 and "program:" in str(caught.value.best)


def test_a_comparison_resumes_and_is_reported():
    def compare(seeds, lines):
        settings = {"population": [2, 4]}
        options = {"settings": settings, "seeds": seeds, "run": "c", "progress": lines.append}
        return fewmul.compare("2x2x2", 7, ["genetic", "flip"], threads=1, **options)

    lines = []
    first, second = compare(1, []), compare(2, lines)
    assert second.trials[:3] == first.trials and second.best.rank == 7
    assert [row["solved"] for row in second.standings] == [2, 2, 2]
    assert lines[0] == "resuming after 3 of 6 searches" and len(lines) == 4
    assert Path("plots/1-solved.svg") in fewmul.report("c", out="page.html", svg="plots")
