"""Discover how to multiply with fewer multiplications, prove it, and write the code.

>>> import fewmul
>>> strassen = fewmul.find("matmul:2x2x2", rank=7, seed=1)
>>> strassen.verify()
matmul:2x2x2 with 7 multiplications: exact, proven over Z, holds in any ring
>>> "def multiply" in strassen.emit("python")
True
"""

from ._native import (
    Comparison,
    Impossible,
    InvalidScheme,
    NotFound,
    Problem,
    Progress,
    Scheme,
    Verdict,
    __version__,
    compare,
    find,
    last_best,
    load,
    load_all,
    parse,
    report,
)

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
]
