"""The tutorial's commands work, and print what it shows."""

import os
import re
from pathlib import Path

import case
from case import BUILD

CHECKOUT = Path(__file__).resolve().parents[2]
MEASURED = r"[\d.]+ [umn]?s\b|\d+%\)|[\d.]+ times"


def steps():
    """Each command, with the lines that are shown after it."""
    page = (CHECKOUT / "docs/tutorial.md").read_text()
    blocks = "".join(re.findall(r"```console\n(.*?)```", page, re.DOTALL))
    return [step.strip().split("\n") for step in re.split(r"^\$ ", blocks, flags=re.MULTILINE)[1:]]


def without_times(text):
    return re.sub(" +", " ", re.sub(MEASURED, "#", text))


class Tutorial(case.Case):
    def test_every_step(self):
        prefix = self.folder / "installed"
        self.execute([os.environ["CMAKE_COMMAND"], "--install", BUILD.folder, "--prefix", prefix])
        (self.folder / "examples").symlink_to(CHECKOUT / "examples")
        (packages,) = prefix.glob("**/pkgconfig")
        python = Path(os.environ["Python_EXECUTABLE"])
        without_gpu = {
            "PATH": f"{prefix / 'bin'}:{python.parent}:{os.environ['PATH']}",
            "PKG_CONFIG_PATH": packages,
            "LD_LIBRARY_PATH": packages.parent,
            "PYTHONPATH": CHECKOUT / "tests/python/site",
            "PYTHONDONTWRITEBYTECODE": 1,
            "TEST_SITE": BUILD.folder / "site-packages",
        }
        # The simulated device is no faster than the CPU.
        with_gpu = {**without_gpu, **BUILD.backend, **case.NO_ESTIMATES, "BREAKEVEN_MODE": "gpu"}
        self.assertEqual(len(steps()), 5)
        for command, *shown in steps():
            settings = without_gpu if "--profile" in command else with_gpu
            outcome = self.execute(["bash", "-c", command], settings)
            printed = without_times(outcome.out + outcome.err)
            for line in shown:
                pattern = re.escape(without_times(line)).replace("…", ".+")
                self.assertRegex(printed, f"(?m)^{pattern}$", command)


if __name__ == "__main__":
    case.main()
