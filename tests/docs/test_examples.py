"""The manual's whole programs do what it says that they do."""

import os

import case
from case import AUTOMATIC, BUILD

EXAMPLES = BUILD.folder / "tests/docs"


class C(case.Case):
    def test_under_the_drop_in(self):
        outcome = self.execute([EXAMPLES / "manual_c"], AUTOMATIC)
        self.assert_calls(outcome, ["dgemm"], "gpu")
        self.assertIn("mode gpu", outcome.out)
        self.assertIn("calls on the GPU: 1", outcome.out)

    def test_without_it(self):
        self.assertEqual(self.execute([EXAMPLES / "manual_c"]).out, "")


class Fortran(case.Case):
    def test_linked(self):
        outcome = self.execute([EXAMPLES / "example_fortran"], BUILD.backend)
        self.assert_calls(outcome, ["dgemm"], "gpu")
        self.assertRegex(outcome.out, "calls on the GPU: +1")


class Python(case.Case):
    def run_example(self, settings):
        command = [os.environ["BREAKEVEN_TEST_PYTHON"], "-B", EXAMPLES / "example.py"]
        return self.execute(command, settings)

    def test_under_the_drop_in(self):
        outcome = self.run_example(AUTOMATIC)
        self.assert_calls(outcome, ["dgemm"], "gpu")
        self.assertIn("mode gpu", outcome.out)
        self.assertIn("calls on the GPU: 1", outcome.out)

    def test_without_it(self):
        self.assertEqual(self.run_example({}).out, "")


if __name__ == "__main__":
    case.main()
