"""R's lm, glm and qr give what they give without us, and no other library's dqrls_ is disturbed."""

import os

import case
from case import FORCED, PROGRAMS, SCRIPTS


class Linpack(case.Case):
    def setUp(self):
        super().setUp()
        self.models = [os.environ["BREAKEVEN_RSCRIPT"], "--vanilla", SCRIPTS / "models.R"]

    def test_models_agree_and_dependent_columns_are_left_to_r(self):
        self.execute([*self.models, "plain.rds"])
        settings = {**FORCED, "BREAKEVEN_ROUTINES": "qrls,qrdc2"}
        outcome = self.execute([*self.models, "routed.rds", "plain.rds"], settings)
        # The smaller ones are of triangles, which `predict` solves with.
        calls = [c for c in outcome.trace if c["op"] in ("dqrls", "dqrdc2") and c["m"] >= 7]
        first = next(place for place, call in enumerate(calls) if call["side"] != "gpu")
        self.assertEqual({call["op"] for call in calls[:first]}, {"dqrls", "dqrdc2"})
        # The first dependent design has the mean, three numbers and three groups.
        self.assertEqual((calls[first - 1]["m"], calls[first]["n"]), (7, 7))
        self.assertEqual({call.get("redo") for call in calls[first:-1]}, {None, "negligible_pivot"})
        self.assertEqual(calls[-1]["redo"], "near_threshold")

        # The start takes nearly 200 calls.
        for device_call in range(240, 300, 19):
            lost = {**settings, "BREAKEVEN_SIMULATED_LOSE_AT": device_call}
            outcome = self.execute([*self.models, "routed.rds", "plain.rds"], lost)
            self.assertIn("device_failure", {call.get("redo") for call in outcome.trace})

    def test_another_dqrls_gets_all_its_arguments(self):
        outcome = self.execute([PROGRAMS / "other_dqrls_caller"], FORCED)
        self.assertEqual((outcome.out, outcome.trace), ("1 2 3 4 5 6 7 8 9 10 11 12 13 14\n", []))


if __name__ == "__main__":
    case.main()
