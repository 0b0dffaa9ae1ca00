"""Each caller keeps the library that it would have reached, with its integers and its xerbla."""

import sys
import unittest

import case
from case import AUTOMATIC, BUILD, CALLER, FORCED, ON_CPU, PROGRAMS

UNTRACED = {**AUTOMATIC, "BREAKEVEN_TRACE": None}


def served_by(*mocks):
    """A plug-in makes two calls, and a mock prints its name and the hidden lengths for each."""
    return [f"{mock} 1 1" for mock in mocks for _ in range(2)]


class Libraries(case.Case):
    def host(self, steps, settings, code=0):
        """`steps` is as plugin_host takes them, with libraries named by their targets."""
        words = steps.split()
        words[1::2] = [PROGRAMS / f"lib{name}.so" for name in words[1::2]]
        return self.execute([PROGRAMS / "plugin_host", *words], settings, code)

    def test_each_caller_falls_back_to_its_own_local_library(self):
        steps = "local plugin_narrow local plugin_wide call plugin_wide call plugin_narrow"
        for settings in (UNTRACED, ON_CPU):
            outcome = self.host(f"{steps} call plugin_wide", settings)
            self.assertEqual(outcome.out.splitlines(), served_by("wide", "narrow", "wide"))
        self.assert_calls(outcome, ["dgemm"] * 6, "cpu")

    def test_a_library_that_is_loaded_after_the_first_call_is_found(self):
        steps = "local plugin_narrow call plugin_narrow local plugin_wide call plugin_wide"
        self.assertEqual(self.host(steps, ON_CPU).out.splitlines(), served_by("narrow", "wide"))

    def test_a_global_library_serves_callers_that_are_loaded_after_it(self):
        steps = "global mock_wide local plugin_unknown call plugin_unknown"
        self.assertEqual(self.host(steps, ON_CPU).out.splitlines(), served_by("wide"))

    def test_a_global_library_does_not_take_callers_that_were_loaded_before_it(self):
        load = "local plugin_wide {} global plugin_narrow call plugin_narrow call plugin_wide"
        for first_call, served in (("", []), ("call plugin_wide", ["wide"])):
            outcome = self.host(load.format(first_call), ON_CPU)
            self.assertEqual(outcome.out.splitlines(), served_by(*served, "narrow", "wide"))

    def test_a_caller_that_links_no_library_gets_one_that_is_loaded(self):
        steps = "local plugin_unlinked local mock_suffixed call plugin_unlinked"
        self.assertEqual(self.host(steps, ON_CPU).out.splitlines(), served_by("suffixed"))

    def test_a_program_that_tests_for_a_weak_symbol_is_served(self):
        for settings in ({}, UNTRACED, FORCED):
            self.assertEqual(self.execute([PROGRAMS / "weak_symbol"], settings).out, "9\n")

    def test_a_call_that_no_library_can_serve_ends_the_program_as_the_loader_would(self):
        outcome = self.execute([PROGRAMS / "weak_symbol", "huge"], ON_CPU, code=127)
        self.assertRegex(outcome.err, "dgemm_64_.* too large")

    def test_a_plugin_unloads_and_the_next_one_in_its_place_gets_its_own_library(self):
        names = ("narrow", "wide", "narrow")
        steps = " ".join(f"local plugin_{n} call plugin_{n} close plugin_{n}" for n in names)
        # The libraries stay loaded, so once they are, each plug-in takes the last one's addresses.
        steps = f"local mock_narrow local mock_wide {steps}"
        self.assertEqual(self.host(steps, ON_CPU).out.splitlines(), served_by(*names))

    def test_integers_of_either_width_reach_the_device_in_one_process(self):
        names = ("narrow", "wide", "suffixed")
        outcome = self.host(" ".join(f"local plugin_{n} call plugin_{n}" for n in names), FORCED)
        self.assert_calls(outcome, ["dgemm"] * 6, "gpu")
        self.assertEqual({(c["m"], c["n"], c["k"]) for c in outcome.trace}, {(30, 30, 30)})
        self.assertEqual(outcome.out, "")

    def test_a_library_whose_integer_width_is_unknown_is_passed_through(self):
        outcome = self.host("local plugin_unknown call plugin_unknown", FORCED)
        self.assertEqual(outcome.out.splitlines(), served_by("unknown"))
        self.assertEqual(outcome.trace, [])

    def test_the_systems_cblas_is_counted_once(self):
        for settings, side in ((FORCED, "gpu"), (ON_CPU, "cpu")):
            self.assert_calls(self.execute([CALLER, 50, "cblas_dgemm"], settings), ["dgemm"], side)


@unittest.skipIf(BUILD.runtime, "a sanitizer has not seen Python")
class UnknownCallers(case.Case):
    """Python's ctypes makes these calls, so no library is known by their return address."""

    def multiply(self, *functions, code=0):
        program = f"""if True:
            import ctypes
            narrow, wide = (ctypes.CDLL(f"{PROGRAMS}/libwrapper_{{x}}.so") for x in ("narrow", "wide"))
            n, x = ctypes.byref(ctypes.c_long(1)), ctypes.byref(ctypes.c_double(1))
            for function in {", ".join(functions)},:
                c, length = ctypes.byref(ctypes.c_double()), ctypes.c_size_t(1)
                function(b"N", b"N", n, n, n, x, x, n, x, n, x, c, n, length, length)
        """
        return self.execute([sys.executable, "-c", program], ON_CPU, code)

    def test_a_wrappers_tail_call_reaches_the_wrappers_own_library(self):
        outcome = self.multiply("wide.pass_on", "narrow.pass_on", "wide.pass_on")
        self.assertEqual(outcome.out.splitlines(), ["wide 1 1", "narrow 1 1", "wide 1 1"])
        self.assert_calls(outcome, ["dgemm"] * 3, "cpu")

    def test_a_width_is_not_guessed(self):
        self.assertIn("two widths", self.multiply("ctypes.CDLL(None).dgemm_", code=127).err)


class BadArguments(case.Case):
    def check(self, escape):
        command = [PROGRAMS / "bad_arguments", escape]
        plain, routed = self.execute(command), self.execute(command, FORCED)
        self.assertIn("DGEMM 13", plain.out)
        self.assertNotIn("accepted", plain.out)
        self.assertEqual(routed.out, plain.out)
        self.assert_calls(routed, ["dgemm"] * 5, "gpu")

    def test_xerbla_may_longjmp(self):
        self.check("longjmp")

    def test_xerbla_may_throw(self):
        self.check("throw")


if __name__ == "__main__":
    case.main()
