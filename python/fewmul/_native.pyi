from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from os import PathLike
from pathlib import Path
from typing import Any, Literal, TypeAlias, final

from numpy.typing import ArrayLike, NDArray

__all__ = [
    "Comparison",
    "Impossible",
    "InvalidScheme",
    "NotFound",
    "Problem",
    "Progress",
    "Scheme",
    "Verdict",
    "__version__",
    "compare",
    "find",
    "last_best",
    "load",
    "load_all",
    "parse",
    "report",
    "run_command",
    "simplest_between",
]
__version__: str

_Path: TypeAlias = str | PathLike[str]
_Matrix: TypeAlias = ArrayLike | Sequence[Sequence[float | Fraction]]
_Problem: TypeAlias = Problem | _Path | ArrayLike | Sequence[_Matrix]
_Cost: TypeAlias = Mapping[str, float] | str
_Operand: TypeAlias = Literal["a", "b"]

class NotFound(RuntimeError):
    best: Scheme | None

class Impossible(ValueError): ...
class InvalidScheme(ValueError): ...

@final
class Problem:
    def __new__(cls, source: _Problem, names: Sequence[Sequence[str]] | None = None) -> Problem: ...
    @property
    def shape(self) -> tuple[int, int, int]: ...
    @property
    def names(self) -> tuple[list[str], list[str], list[str]]: ...
    @property
    def tensor(self) -> NDArray[Any]: ...

@final
class Verdict:
    @property
    def valid(self) -> bool: ...
    @property
    def status(self) -> Literal["exact", "approximate", "border", "invalid"]: ...
    @property
    def holds(self) -> str | None: ...
    @property
    def wrong(self) -> list[str]: ...
    def __bool__(self) -> bool: ...

@final
class Progress:
    @property
    def seconds(self) -> float: ...
    @property
    def steps(self) -> int: ...
    @property
    def best(self) -> Scheme | None: ...

@final
class Scheme:
    def __new__(
        cls, problem: _Problem, u: _Matrix, v: _Matrix, w: _Matrix, ring: str | None = None
    ) -> Scheme: ...
    @property
    def problem(self) -> Problem: ...
    @property
    def ring(self) -> str: ...
    @property
    def rank(self) -> int: ...
    @property
    def u(self) -> NDArray[Any]: ...
    @property
    def v(self) -> NDArray[Any]: ...
    @property
    def w(self) -> NDArray[Any]: ...
    @property
    def counts(self) -> dict[str, int]: ...
    @property
    def details(self) -> dict[str, Any]: ...
    @property
    def modular(self) -> Scheme | None: ...
    def verify(self) -> Verdict: ...
    def repair(self) -> Scheme: ...
    def optimize(
        self,
        *,
        cost: _Cost | None = None,
        fixed: _Operand | None = None,
        keep_scheme: bool = False,
        accuracy: bool = False,
        halves: bool = False,
        time: float | None = None,
        steps: int | None = None,
        seed: int | None = None,
        threads: int | None = None,
        out: _Path | None = None,
        progress: Callable[[Progress], object] | None = None,
    ) -> Scheme: ...
    def emit(
        self,
        lang: str,
        *,
        test: bool = False,
        benchmark: bool = False,
        driver: bool = False,
        cost: _Cost | None = None,
        fixed: _Operand | None = None,
    ) -> str: ...
    def save(self, path: _Path, format: str = "json") -> Path: ...
    def _repr_html_(self) -> str: ...
    def _repr_latex_(self) -> str | None: ...

@final
class Comparison:
    @property
    def trials(self) -> list[dict[str, Any]]: ...
    @property
    def standings(self) -> list[dict[str, Any]]: ...
    @property
    def best(self) -> Scheme | None: ...

def find(
    problem: _Problem,
    rank: int | None = None,
    *,
    ring: str = "z",
    method: str = "auto",
    preset: str | None = None,
    settings: Mapping[str, object] | None = None,
    start: Scheme | _Path | None = None,
    cost: _Cost | None = None,
    fixed: _Operand | None = None,
    time: float | None = None,
    steps: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    out: _Path | None = None,
    run: _Path | None = None,
    progress: Callable[[Progress], object] | None = None,
) -> Scheme: ...
def last_best() -> Scheme | None: ...
def load(
    path: _Path,
    *,
    problem: _Problem | None = None,
    ring: str | None = None,
    member: str | int | None = None,
) -> Scheme: ...
def load_all(
    path: _Path, *, problem: _Problem | None = None, ring: str | None = None
) -> list[Scheme]: ...
def parse(text: str, *, problem: _Problem | None = None, ring: str | None = None) -> Scheme: ...
def compare(
    problem: _Problem,
    rank: int,
    methods: Sequence[str],
    *,
    ring: str = "z",
    presets: Sequence[str] | None = None,
    settings: Mapping[str, object] | None = None,
    seeds: int | None = None,
    time: float | None = None,
    steps: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    out: _Path | None = None,
    run: _Path | None = None,
    progress: Callable[[str], object] | None = None,
) -> Comparison: ...
def report(*folders: _Path, out: _Path, svg: _Path | None = None) -> list[Path]: ...
def run_command(words: Sequence[str]) -> int: ...
def simplest_between(lower: Fraction, upper: Fraction) -> int | Fraction: ...
