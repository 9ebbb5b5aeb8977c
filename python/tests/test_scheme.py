"""Verifying, repairing, optimising, emitting, saving and showing a scheme."""

import json
import pickle
import re
import runpy
from pathlib import Path

import pytest

import fewmul

SLIP = "c0 = a0 b0; c2 = a1 b1; c1 = (a0 + a1)(b0 - b1) - c0 - c2"


def test_an_invalid_scheme_can_only_be_inspected_and_repaired():
    Path("slip.txt").write_text(SLIP)
    slip = fewmul.load("slip.txt")
    assert not slip.verify() and pickle.loads(pickle.dumps(slip)).verify().wrong == ["c1"]
    for use in [slip.optimize, lambda: slip.emit("c"), lambda: slip.save("s.json")]:
        with pytest.raises(fewmul.InvalidScheme, match="wrong: c1"):
            use()
    fixed = slip.repair()
    assert fixed.verify().holds == "in any ring" and fixed.repair() is fixed
    assert fixed.details["changes"][0]["after"] == "(b0 + b1)"
    with pytest.raises(ValueError, match="is the input"):
        fixed.save("slip.txt")
    assert fewmul.parse(SLIP, ring="gf2").verify().holds == "only modulo 2"


def test_an_optimised_scheme_keeps_its_program_and_its_code_multiplies():
    best = fewmul.find("2x2x2", seed=1).optimize(steps=20_000, seed=1, threads=1)
    for scheme in [best, fewmul.load(best.save("s.json")), pickle.loads(pickle.dumps(best))]:
        assert scheme.counts["additions"] == 15 and "15 additions" in str(scheme)
    assert json.loads(Path("s.json").read_text())["seed"] == 1
    Path("code.py").write_text(best.emit("python"))
    assert runpy.run_path("code.py")["multiply"]([1, 2, 3, 4], [5, 6, 7, 8]) == [19, 22, 43, 50]
    assert "prepare" in best.emit("rust", fixed="b", cost={"mul": 5})


def test_saving_spares_a_better_scheme():
    fewmul.find("2x2x2", seed=1).save("s.json")
    with pytest.warns(UserWarning, match="holds a better scheme"):
        path = fewmul.find("2x2x2", 8, method="flip", seed=1, steps=0).save("s.json")
    assert (path.name, fewmul.load("s.json").rank) == ("s.1.json", 7)


@pytest.mark.parametrize("format", ["text", "maple", "npz", "sms"])
def test_other_formats_read_back(format):
    path = fewmul.find("2x2x3", seed=1).save(Path(f"s.{format}"), format)
    [scheme] = fewmul.load_all(path)
    assert scheme.verify() and (scheme.rank, scheme.problem) == (11, fewmul.Problem("2x2x3"))


def test_a_users_names_stay_text_in_a_notebook():
    names = [["<img src=x>", "$\\input{a}$"], ["b&", "</pre>"], ["%", "}"]]
    problem = fewmul.Problem(fewmul.Problem("complex").tensor, names)
    assert pickle.loads(pickle.dumps(problem)).names == tuple(names)
    valid = fewmul.find(problem, seed=1)
    invalid = fewmul.Scheme(problem, valid.u, valid.v, 2 * valid.w)
    for scheme in [valid, invalid]:
        assert re.findall(r"<[^ >]*", scheme._repr_html_()) == ["<pre", "</pre"]
    assert "&lt;img src=x&gt;" in invalid._repr_html_() and invalid._repr_latex_() is None
    latex = valid._repr_latex_()
    assert latex.startswith("\\begin{align*}") and latex.count("{") == latex.count("}")
    assert not re.search(r"[<>$%]|\\input", latex)


def test_a_missing_file_is_an_ordinary_error():
    with pytest.raises(FileNotFoundError, match="absent.json"):
        fewmul.load("absent.json")
    with pytest.raises(ValueError, match="line 1, column"):
        fewmul.parse("c0 = a0 * (b0")
