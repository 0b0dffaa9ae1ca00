"""`%load_ext breakeven`, and the cell magic `%%breakeven`."""

import sys
import time
from typing import Any

from breakeven._inspection import summary
from breakeven._installation import install, uninstall


def load_ipython_extension(shell: Any) -> None:
    """Turns the package on, and adds `%%breakeven`."""

    def account_for_cell(line: str, cell: str) -> None:
        """Runs the cell, and shows where its linear algebra ran, and why."""
        if line.strip():
            raise ValueError(f"%%breakeven takes no options, but was given {line.strip()!r}")
        before, start = summary(), time.perf_counter()
        outcome = shell.run_cell(cell)
        seconds = time.perf_counter() - start
        sys.modules["IPython.display"].display(summary() - before)
        print(f"The cell took {seconds:.3f} s.")
        # It has been shown, but must still stop "run all".
        if not outcome.success:
            raise RuntimeError("the cell failed") from None

    install()
    shell.register_magic_function(account_for_cell, "cell", "breakeven")


def unload_ipython_extension(shell: Any) -> None:
    """Turns the package off."""
    uninstall()
    shell.magics_manager.magics["cell"].pop("breakeven", None)
