"""Unusual numbers through the Fortran symbols have the outcome that they have without us."""

import math

import case
from case import FORCED, PROGRAMS

# The program uses trsv as a routine of the host's.
FORCED_BUT_VECTORS = {**FORCED, "BREAKEVEN_ROUTINES": "-trsv"}


def parse(line):
    info, *values = line.split()
    return int(info), [float.fromhex(value) for value in values]


def is_close(a, b):
    return math.isclose(a, b, rel_tol=1e-9, abs_tol=1e-10) or (math.isnan(a) and math.isnan(b))


class Numbers(case.Case):
    def run_group(self, group):
        """Returns the group's trace, and its lines with and without the drop-in."""
        plain = self.execute([PROGRAMS / "numbers", group]).out.splitlines()
        routed = self.execute([PROGRAMS / "numbers", group], FORCED_BUT_VECTORS)
        lines = routed.out.splitlines()
        self.assertEqual(len(lines), len(plain))
        self.assert_close(lines.pop(), plain.pop())
        self.assertEqual(routed.trace.pop()["side"], "gpu", "the device must stay in use")
        return [call for call in routed.trace if call["op"] != "dtrsv"], lines, plain

    def assert_close(self, line, expected_line):
        (info, values), (expected_info, expected) = parse(line), parse(expected_line)
        self.assertEqual(info, expected_info)
        pairs = enumerate(zip(values, expected, strict=True))
        self.assertEqual([(i, a, b) for i, (a, b) in pairs if not is_close(a, b)][:5], [])

    def assert_device_agrees(self, group):
        trace, lines, plain = self.run_group(group)
        self.assertEqual([call["side"] for call in trace], ["gpu"] * len(lines), trace)
        for call, line, expected in zip(trace, lines, plain, strict=True):
            with self.subTest(call["op"]):
                self.assert_close(line, expected)
        return lines

    def assert_left_to_host(self, group, causes):
        """Every bit is the host's. Returns each call's `info`."""
        trace, lines, plain = self.run_group(group)
        self.assertEqual(len(trace), len(lines) if causes else 0)
        for call in trace:
            self.assertEqual(call["side"], "cpu", call)
            self.assertIn(call.get("redo", call["reason"]), causes, call)
        self.assertEqual([i for i, line in enumerate(lines) if line != plain[i]], [])
        return [parse(line)[0] for line in lines]

    def test_beta_zero_does_not_read_the_output(self):
        gemm = self.assert_device_agrees("beta_zero")[0]
        self.assertNotIn("nan", gemm)

    def test_a_product_spreads_nan_and_infinity_as_the_host_does(self):
        trace, lines, plain = self.run_group("non_finite_product")
        self.assertEqual([call["redo"] for call in trace], ["non_finite_result"] * 2)
        for line, expected in zip(lines, plain, strict=True):
            self.assert_close(line, expected)

    def test_a_product_raises_the_hosts_floating_point_flags(self):
        trace, lines, plain = self.run_group("flags")
        for line, expected in zip(lines, plain, strict=True):
            self.assert_close(line, expected)
        raised = [parse(line)[0] != 0 for line in lines]
        self.assertEqual(raised, [True, True, False, True, True, False, True, True])
        self.assertEqual([call["side"] for call in trace[3:6]], ["gpu"] * 3)

    def test_nan_in_the_unreferenced_triangle_is_neither_read_nor_overwritten(self):
        self.assert_device_agrees("unreferenced_triangle")

    def test_the_host_can_use_the_devices_factors(self):
        self.assert_device_agrees("factors_for_the_host")

    def test_flags_may_be_words_in_either_case(self):
        self.assert_device_agrees("spelled_flags")

    def test_strides_past_32_bits(self):
        self.assert_device_agrees("huge_stride")

    def test_zero_sizes_and_zero_alpha(self):
        self.assert_left_to_host("nothing_to_multiply", {"trivial"})

    def test_nan_or_infinity_in_a_factorization(self):
        self.assert_left_to_host("non_finite_factorization", {"non_finite_input"})

    def test_singular_matrices(self):
        infos = self.assert_left_to_host("singular", {"failed_factorization", "negligible_pivot"})
        self.assertEqual(infos[:2], [18, 18])

    def test_info_names_the_minor_that_is_not_positive_definite(self):
        infos = self.assert_left_to_host("indefinite", {"failed_factorization"})
        self.assertEqual(infos, [1] * 4 + [30] * 4 + [41] * 4)

    def test_info_names_a_zero_on_the_diagonal(self):
        infos = self.assert_left_to_host("zero_on_the_diagonal", {"failed_factorization"})
        self.assertEqual(infos, [30] * 3)

    def test_a_work_space_query_or_too_little_work_space_is_not_routed(self):
        self.assertEqual(self.assert_left_to_host("work_space", set()), [0, -6, 0])


if __name__ == "__main__":
    case.main()
