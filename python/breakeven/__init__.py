"""Runs NumPy's and SciPy's linear algebra on whichever of the CPU and GPU finishes first."""

# `python -m breakeven` only hands over to another interpreter, so nothing is imported until it is
# used.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from breakeven._explanation import Explanation, explain
    from breakeven._inspection import Report, Summary, report, summary
    from breakeven._installation import install, mode, uninstall
    from breakeven._notebook import load_ipython_extension, unload_ipython_extension
    from breakeven._promises import resident

__all__ = [
    "Explanation",
    "Report",
    "Summary",
    "explain",
    "install",
    "load_ipython_extension",
    "mode",
    "report",
    "resident",
    "summary",
    "uninstall",
    "unload_ipython_extension",
]


def __getattr__(name: str) -> object:
    if name in __all__ or name == "__version__":
        parts = ("_native", "_installation", "_inspection", "_explanation", "_notebook")
        for part in (*parts, "_promises"):
            if name in (names := vars(__import__(f"{__name__}.{part}", fromlist=[name]))):
                return names[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*globals(), *__all__]
