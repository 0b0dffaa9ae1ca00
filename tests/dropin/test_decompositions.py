"""The decompositions leave what LAPACK leaves, so that host routines can carry on from them."""

import os

import case
import harness
from case import FORCED, SCRIPTS

PYTHON = [os.environ["BREAKEVEN_TEST_PYTHON"], "-B"]


class Decompositions(case.Case):
    def compare(self, group, how="close", routines=""):
        script = [*PYTHON, SCRIPTS / "decompositions.py", group]
        self.execute([*script, "plain.npz"])
        outcome = self.execute([*script, "routed.npz"], {**FORCED, "BREAKEVEN_ROUTINES": routines})
        self.execute([*PYTHON, SCRIPTS / "same_outputs.py", how, "routed.npz", "plain.npz"])
        return outcome

    def assert_agrees(self, group, names, routines=""):
        expected = [name for letter in "sdcz" for name in harness.in_type(letter, names.split())]
        self.assert_on_device(self.compare(group, routines=routines), expected)

    def test_the_host_carries_on_from_the_devices_reflectors(self):
        self.assert_agrees("reflectors", "geqrf", routines="geqrf")

    def test_the_device_carries_on_from_the_hosts_reflectors(self):
        self.assert_agrees("reflectors", "orgqr ormqr", routines="orgqr,ormqr")

    def test_least_squares(self):
        self.assert_agrees("least_squares", "gels gelsd")

    def test_eigenvalues(self):
        self.assert_agrees("eigenvalues", "syev syevd syevr sygvd")

    def test_parts_and_reductions_of_eigenproblems(self):
        self.assert_agrees("more_eigenvalues", "syevx sygv sygvx sygst")

    def test_general_eigenvalues(self):
        self.assert_agrees("general_eigenvalues", "geev")

    def test_geevx_leaves_a_schur_form(self):
        outcome = self.execute([*PYTHON, SCRIPTS / "schur_form.py"], FORCED)
        self.assert_on_device(outcome, [letter + "geevx" for letter in "sdcz"])

    def test_indefinite_factors(self):
        outcome = self.compare("indefinite")
        outcome.trace = [call for call in outcome.trace if not harness.lacks_kernel(call)]
        self.assert_on_device(outcome, [t + name for t in "sdcz" for name in ("sytrf", "sysv")])

    def test_blocked_and_pivoted_reflectors(self):
        self.assert_agrees("other_reflectors", "geqrt geqp3")

    def test_singular_values(self):
        self.assert_agrees("singular_values", "gesdd gesvd")

    def test_bad_input_ends_as_it_does_on_the_host(self):
        outcome = self.compare("bad_input", how="equal")
        self.assertEqual(outcome.on_device(), set())
        redos = "non_finite_input negligible_pivot failed_factorization extreme_scale graded"
        self.assertEqual({call["redo"] for call in outcome.trace}, set(redos.split()))


if __name__ == "__main__":
    case.main()
