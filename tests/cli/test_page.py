"""`breakeven report --html`."""

import json
from html.parser import HTMLParser
from pathlib import Path

import case
from case import BUILD
from command import NO_GPU, CommandCase

HOSTILE = "<script>alert(\"a\",'b')</script>&amp;{}"
RELEASED_PROFILE = Path(__file__).resolve().parents[1] / "calibration/profile_version_1.json"


def curve(fixed_seconds, work_per_second):
    return [[work, fixed_seconds + work / work_per_second, 0.01] for work in (1e4, 1e7, 1e10)]


def invented_profile():
    profile = json.loads(RELEASED_PROFILE.read_text())
    host, device = profile["hosts"][0], profile["devices"][0]
    host["blas"] = {"dgemm": curve(1e-6, 1e11), "zpotrf": curve(1e-6, 1e10)}
    host["eigen"] = {}
    device["kernels"] = {"dgemm": curve(1e-5, 1e13)}
    device["calls"] = {"dgemm": curve(1e-4, 4e12)}
    for way in ("upload", "download"):
        device["link"][way] = dict.fromkeys(("pinned", "pageable", "staged"), curve(1e-5, 3e10))
    device["link"]["pinned_duplex"] = device["link"]["staged_duplex"] = curve(1e-5, 2e10)
    return profile


def trace_line(op, side, seconds, **fields):
    return json.dumps({"version": 1, "op": op, "side": side, "seconds": seconds, **fields}) + "\n"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.elements, self.pieces = [], []
        self.feed(path.read_text())
        self.text = " ".join(self.pieces)

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.pieces.append(data)

    def all(self, tag):
        return [attributes for name, attributes in self.elements if name == tag]


class Html(CommandCase):
    def page(self, *words, profile=None):
        path = self.write("profile.json", json.dumps(profile or invented_profile()))
        self.breakeven("report", "--profile", path, "--html", "page.html", *words)
        return Page(self.folder / "page.html")

    def test_it_has_the_curves_and_needs_nothing_else(self):
        page = self.page()
        titles = [svg["aria-label"].split(":")[0] for svg in page.all("svg")]
        self.assertEqual(titles, ["dgemm", "zpotrf", "Host to device", "Device to host"])
        self.assertEqual(len(page.all("polyline")), 3 + 1 + 3 + 3)
        for circle in page.all("circle"):
            self.assertTrue(0 < float(circle["cx"]) < 400 and 0 < float(circle["cy"]) < 250, circle)
        self.assertIn("CPU BLAS, n = 1710: 100 GFLOP/s ± 1%", page.text)
        source = (self.folder / "page.html").read_text()
        self.assertNotRegex(source, r"<script|<link|src=|href=|url\(|@import|https?:")

    def test_the_map_agrees_with_explain(self):
        cells = {cell["title"].split(":")[0]: cell["class"] for cell in self.page().all("td")}
        sides = set()
        for n, k in ((16, 16), (4096, 4096), (16384, 1), (64, 16384)):
            side = self.json("explain", "gemm", n, n, k, "--profile", "profile.json")["side"]
            self.assertEqual("gpu" in cells[f"m = n = {n}, k = {k}"], side == "gpu", (n, k))
            sides.add(side)
        self.assertEqual(sides, {"cpu", "gpu"})

    def test_a_profile_of_the_first_release_has_a_page(self):
        page = self.page(profile=json.loads(RELEASED_PROFILE.read_text()))
        self.assertIn("Invented GPU (simulated)", page.text)
        self.assertNotRegex((self.folder / "page.html").read_text(), r"\b(nan|inf)\b")

    def test_without_a_gpu_it_has_the_cpu_and_the_reason(self):
        outcome = self.breakeven("report", "--html", "page.html", settings=NO_GPU)
        self.assertIn("Every call runs on the CPU", outcome.out)
        page = Page(self.folder / "page.html")
        for text in ("BREAKEVEN_DEVICES allows none", "every call runs on the CPU", "CPU BLAS"):
            self.assertIn(text, page.text)
        self.assertEqual(page.all("td"), [])

    def test_traces_show_where_the_time_went(self):
        gemm = {"m": 8, "n": 9, "k": 10, "reason": "faster", "rank": 0}
        first = self.write("0.trace", 2 * trace_line("dgemm", "gpu", 3, **gemm) + '{"versi')
        second = self.write("1.trace", trace_line("dgesv", "cpu", 2, reason="start_up", rank=1))
        page = self.page("--trace", first, second, first)
        for text in (
            "3 traced calls took 8.00 s: 2.00 s on the CPU and 6.00 s with the GPU",
            "left out: 1",
            "dgemm m=8 n=9 k=10 2 calls, 6.00 s, 75%",
            "the gain would not repay starting the GPU 1 call, 2.00 s, 25%",
            "rank 1 1 call",
        ):
            self.assertIn(text, page.text)
        self.assertIn("holds no calls", self.page("--trace", self.write("empty", "")).text)

    def test_names_stay_text(self):
        profile = invented_profile()
        host, device = profile["hosts"][0], profile["devices"][0]
        device["signature"] = device["signature"].replace(host["cpu"], HOSTILE)
        host["cpu"] = host["library"] = HOSTILE
        device["name"] = device["driver"] = device["connection"] = HOSTILE
        device["calls"]["dgemm"] = [[10**power, 1e-3 * power, 0.5] for power in range(4, 10)]
        trace = self.write("trace", trace_line(HOSTILE, "cpu", 1, reason=HOSTILE))
        page = self.page("--trace", trace, profile=profile)
        self.assertEqual(page.all("script"), [])
        # Five of the machine, one in the advice on its noise, and three of the trace.
        self.assertEqual(page.text.count(HOSTILE), 9)

    def test_a_failed_write_keeps_the_old_page_and_leaves_nothing(self):
        self.page()
        self.write("page.html", "mine")
        script = 'ulimit -f 1; "$0" report --profile profile.json --html page.html'
        outcome = self.execute(["sh", "-c", script, BUILD.command], code=1)
        self.assertIn("cannot write page.html: File too large", outcome.err)
        self.assertEqual((self.folder / "page.html").read_text(), "mine")
        self.assertEqual(
            sorted(p.name for p in self.folder.iterdir()), ["page.html", "profile.json"]
        )
        for path, cause in (("missing/page.html", "No such file"), (".", "Is a directory")):
            words = ["report", "--profile", "profile.json", "--html", path]
            self.assert_refused(words, f"cannot write {path}: {cause}", 1)

    def test_it_writes_through_a_link_or_to_a_pipe(self):
        target = self.write("site/index.html", "old")
        target.chmod(0o640)
        (self.folder / "page.html").symlink_to("site/index.html")
        self.page()
        self.assertIn("<svg", target.read_text())
        self.assertEqual(target.stat().st_mode & 0o777, 0o640)
        script = '"$0" report --profile "$1" --html /dev/fd/3 3>&1 >/dev/null | cat'
        piped = self.execute(["sh", "-c", script, BUILD.command, self.folder / "profile.json"])
        self.assertEqual(piped.out, target.read_text())

    def test_it_never_overwrites_what_it_reads(self):
        profile = self.write("profile.json", json.dumps(invented_profile()))
        trace = self.write("trace", trace_line("dgemm", "cpu", 1))
        for path in (profile, trace):
            before = path.read_text()
            words = ["report", "--profile", profile, "--trace", trace, "--html", path.name]
            self.assert_refused(words, "would overwrite", 2)
            self.assertEqual(path.read_text(), before)

    def test_it_never_overwrites_another_profile_or_trace(self):
        for text in ("\ufeff\r\n" + json.dumps(invented_profile()), trace_line("dgemm", "cpu", 1)):
            path = self.write("kept", text)
            before = path.read_bytes()
            self.assert_refused(["report", "--html", path], "looks like a profile or a trace", 2)
            self.assertEqual(path.read_bytes(), before)
        self.assertIn("not the option", self.breakeven("report", "--html", "--json", code=2).err)

    def test_the_standard_output_gets_the_page_alone_and_keeps_what_it_held(self):
        self.page()
        page = (self.folder / "page.html").read_text()
        for name in ("-", "/dev/stdout"):
            log = self.write("log", "hello\n")
            script = f'"$0" report --profile "$1" --html {name} >>log'
            self.execute(["sh", "-c", script, BUILD.command, self.folder / "profile.json"])
            self.assertEqual(log.read_text(), "hello\n" + page)
        self.assert_refused(["report", "--json", "--html", "-"], "cannot both", 2)

    def test_a_bad_trace_is_refused_before_anything_is_measured(self):
        words = ["report", "--html", "page.html", "--trace", self.write("notes", "hello\n")]
        self.assert_refused(words, "notes:1: this is not a line", 1)
        self.assertEqual([path.name for path in self.folder.iterdir()], ["notes"])
        self.assert_refused(["report", "--trace", "notes"], "notes:1: this is not a line", 1)


if __name__ == "__main__":
    case.main()
