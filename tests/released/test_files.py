"""A profile and a trace of version 1, which one run of the first release wrote on an H200."""

import json
from pathlib import Path

import case
from command import CommandCase

PROFILE = Path(__file__).with_name("profile-1.json")
TRACE = Path(__file__).with_name("trace-1.jsonl")


class Released(CommandCase):
    def with_host(self, number):
        """A file in which that host is the newest, and so the one that the command shows."""
        profile = json.loads(PROFILE.read_text())
        del profile["hosts"][:number]
        self.write("part.json", json.dumps(profile))
        return "part.json"

    def test_every_curve_of_the_profile_is_read(self):
        saved = json.loads(PROFILE.read_text())
        device = saved["devices"][0]
        for file, host in zip((PROFILE, self.with_host(1)), saved["hosts"], strict=True):
            report = self.json("report", "--profile", file)
            self.assertEqual(report["host"]["blas"], host["blas"])
            for part in ("link", "kernels", "calls"):
                self.assertEqual(report["devices"][0][part], device[part])
            self.assertEqual(set(report["crossovers"]), set(host["blas"]) & set(device["kernels"]))
        self.assertIn("dsyevd_values", report["crossovers"])

    def test_every_call_of_the_trace_is_counted(self):
        calls = [json.loads(line) for line in TRACE.read_text().splitlines()]
        summary = self.json("summary", TRACE)
        total = summary["total"]
        self.assertEqual((total["cpu_calls"], total["gpu_calls"]), (len(calls) - 1, 1))
        self.assertEqual({row["op"] for row in summary["routines"]}, {call["op"] for call in calls})
        seconds = sum(call["seconds"] for call in calls)
        self.assertAlmostEqual(total["cpu_seconds"] + total["gpu_seconds"], seconds)


if __name__ == "__main__":
    case.main()
