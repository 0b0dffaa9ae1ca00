"""`breakeven probe`."""

import json

import case
from case import BUILD
from command import NO_GPU, CommandCase

SMALL = ("probe", "--size", "64K")
TWO_DEVICES = {"BREAKEVEN_SIMULATED_DEVICES": 2}


class Probe(CommandCase):
    def test_the_table_has_every_part_and_fits_the_screen(self):
        outcome = self.breakeven(*SMALL, "--folder", ".")
        self.assertEqual(outcome.err, "")
        for text in ("(simulated)", "free of 4.00 GiB", "huge pages", "no other working"):
            self.assertIn(text, outcome.out)
        figure = r" +[\d.]+( [mu]?s)? +[\d.]+%"
        for label, figures in (
            ("64 KiB", 1),
            ("within the device", 2),
            ("both ways at once, staged, each", 1),
            ("file to device", 1),
            ("4 KiB there and back", 1),
            ("pointer chase, pinned memory", 1),
            ("pinning existing pages", 2),
        ):
            self.assertRegex(outcome.out, label + figure * figures)
        self.assertRegex(outcome.out, "page cache (NOT )?bypassed")
        self.assertLessEqual(max(map(len, outcome.out.splitlines())), 80)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_json_has_each_device_and_its_peer(self):
        probe = self.json(*SMALL, "--folder", self.folder, settings=TWO_DEVICES)
        self.assertEqual(probe["version"], 1)
        self.assertEqual([device["index"] for device in probe["devices"]], [0, 1])
        for device in probe["devices"]:
            self.assertEqual(device["failure"], "")
            self.assertEqual([peer["device"] for peer in device["peers"]], [1 - device["index"]])
            self.assertIsInstance(device["file"]["bypassed_page_cache"], bool)
            pinned = [f["bytes"] for f in device["bandwidths"] if f["name"] == "h2d_pinned"]
            self.assertEqual(pinned, [4096, 16384, 65536])
            for figure in [*device["bandwidths"], *device["peers"], device["file"]]:
                self.assertEqual(figure["bytes_per_second"], figure["bytes"] / figure["seconds"])
                self.assertGreaterEqual(figure["variation"], 0)
                self.assertGreaterEqual(figure["runs"], 3)

    def test_it_probes_only_the_allowed_devices(self):
        (device,) = self.json(*SMALL, settings={**TWO_DEVICES, "BREAKEVEN_DEVICES": 1})["devices"]
        self.assertEqual((device["index"], device["peers"], device["file"]), (1, [], None))

    def test_with_no_gpu_it_says_why(self):
        for settings, reason in (
            (NO_GPU, "no GPU to probe: BREAKEVEN_DEVICES allows none"),
            ({"BREAKEVEN_DEVICES": 3}, "names device 3"),
            ({"BREAKEVEN_SIMULATED_DEVICES": 0}, "sees no device"),
            ({"BREAKEVEN_BACKEND": "/missing/backend.so"}, "/missing/backend.so"),
        ):
            self.assert_refused(SMALL, reason, 1, settings)

    def test_it_looks_for_cuda_where_the_library_does(self):
        settings = {"BREAKEVEN_BACKEND": None, "CUDA_VISIBLE_DEVICES": ""}
        report = self.json("report", settings={**settings, "BREAKEVEN_CALIBRATE": "never"})
        self.assert_refused(SMALL, report["unused"][0]["reason"], 1, settings)

    def test_a_device_that_fails_keeps_its_figures_so_far(self):
        settings = {"BREAKEVEN_SIMULATED_LOSE_AT": 2000}
        outcome = self.breakeven(*SMALL, "--json", settings=settings, code=1)
        (device,) = json.loads(outcome.out)["devices"]
        self.assertIn("simulated failure", device["failure"])
        self.assertIn(device["failure"], outcome.err)
        self.assertNotEqual(device["bandwidths"], [])

    def test_no_pinned_budget_leaves_out_only_staging(self):
        words = ["probe", "--json", "--size", "0.0625 MiB"]
        outcome = self.breakeven(*words, settings={"BREAKEVEN_PINNED_MEMORY": 0})
        (device,) = json.loads(outcome.out)["devices"]
        self.assertEqual({part["name"] for part in device["skipped"]}, {"staged", "peer"})

    def test_bad_arguments_are_refused(self):
        for size in ("1K", "1T", "4.5 GiB", "-1", "50%", "big"):
            self.assert_refused(["probe", "--size", size], f"--size is '{size}', but must be", 2)
        self.assertIn("empty", self.breakeven("probe", "--folder", "", code=2).err)
        self.assert_refused([*SMALL, "--folder", "missing"], "missing: No such file", 1)
        self.assert_refused([*SMALL, "--folder", self.write("file", "")], "Not a directory", 1)

    def test_a_folder_with_no_room_is_an_error_and_is_left_empty(self):
        script = 'ulimit -f 8; "$0" probe --size 64K --folder .'
        settings = {**BUILD.backend, "BREAKEVEN_TRACE": None}
        outcome = self.execute(["sh", "-c", script, BUILD.command], settings, code=1)
        self.assertIn("cannot write a scratch file in .: File too large", outcome.err)
        self.assertEqual(list(self.folder.iterdir()), [])


if __name__ == "__main__":
    case.main()
