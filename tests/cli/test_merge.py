"""`breakeven summary FILES`."""

import json
import re

import case
from command import CommandCase


def record(op="dgemm", side="gpu", seconds=1.0, **fields):
    usual = {"side": side, "reason": "faster", "redone": False, "predicted_cpu": 4.0}
    line = {"version": 1, "op": op, **usual, "seconds": seconds, **fields}
    return json.dumps(line, separators=(",", ":")) + "\n"


class Merge(CommandCase):
    def setUp(self):
        super().setUp()
        self.write("a", record(rank=2) + record("dtrsm", "cpu", 0.25, rank=2))
        self.write("b", record(side="split", seconds=2.0, rank=10, redone=True))

    def test_the_table_has_a_row_for_each_routine_and_rank(self):
        out = self.breakeven("summary", "b", "a").out
        rows = [re.split(" {2,}", line) for line in out.splitlines()]
        self.assertEqual(rows[1], ["dgemm", "0", "-", "2", "3.00 s", "5.00 s"])
        self.assertEqual(rows[3], ["total", "1", "250 ms", "2", "3.00 s", "5.00 s"])
        self.assertEqual([row[0] for row in rows[5:8]], ["rank", "2", "10"])
        self.assertIn("1 call was redone", out)

    def test_a_shared_file_gives_the_same_json_and_a_file_counts_once(self):
        self.write("shared", (self.folder / "b").read_text() + (self.folder / "a").read_text())
        summary = self.json("summary", "a", "b", "./a")
        self.assertEqual(summary, self.json("summary", "shared"))
        self.assertEqual(summary["version"], 1)
        self.assertEqual([row["op"] for row in summary["routines"]], ["dgemm", "dtrsm"])
        self.assertEqual([row["gpu_seconds"] for row in summary["ranks"]], [1, 2])
        self.assertEqual(summary["total"]["redone_calls"], 1)

    def test_it_says_how_a_job_gets_its_eigenvalues_routed(self):
        self.write("eigh", record("dsyevd", "cpu", rank=0, vectors=True, reason="not_calibrated"))
        self.assertIn("BREAKEVEN_PROFILE", self.breakeven("summary", "eigh").out)

    def test_a_rank_that_made_no_call_leaves_an_empty_file(self):
        self.write("empty", "")
        self.assertEqual(self.json("summary", "empty", "a"), self.json("summary", "a"))

    def test_a_record_that_was_cut_short_is_left_out(self):
        for length in (1, 5, 30):
            stump = record()[:length]
            zeroed = (record() + stump + "\0" * 4096, record() + "\0" * 10000 * length)
            for text in (record() + stump, stump + record(), *zeroed):
                self.write("torn", text)
                outcome = self.breakeven("summary", "--json", "torn")
                summary = json.loads(outcome.out)
                self.assertEqual((summary["total"]["gpu_calls"], summary["torn_records"]), (1, 1))
                self.assertIn("torn: left out a record", outcome.err)

    def test_a_bad_line_is_refused_with_its_place(self):
        for text, message in (
            ("hello", "this is not a line of"),
            ('{"format": "breakeven-profile", "version": 1}\n', "this is not a line of"),
            (record()[:30] + "\n" + record(), "this is not a line of"),
            (record(version=2), "its version is 2"),
            (record(op=7), '"op" must be'),
            (record(side="tpu"), '"side" must be'),
            (record(seconds=-1), '"seconds" must be'),
            (record(rank=-1), '"rank" must be'),
            (record(predicted_cpu="soon"), "a field is missing or of the wrong type"),
            ("\0" * 100000 + record(), "the line is too long"),
            ("x" * 100000, "the line is too long"),
        ):
            self.write("bad", record() + text)
            self.assert_refused(["summary", "a", "bad"], f"bad:2: {message}", 1)

    def test_a_file_that_cannot_be_read_is_refused(self):
        self.assert_refused(["summary", "missing"], "cannot read missing: No such file", 1)
        self.assert_refused(["summary", "."], "cannot read .: Is a directory", 1)
        self.assertIn("FILES", self.breakeven("summary", code=2).err)


if __name__ == "__main__":
    case.main()
