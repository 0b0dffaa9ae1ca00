"""The command line as a whole."""

import case
from case import BUILD
from command import CommandCase

COMMANDS = ("report", "calibrate", "explain", "run", "summary", "probe")


class Usage(CommandCase):
    def test_version(self):
        self.assertRegex(self.breakeven("--version").out, r"\Abreakeven \d+\.\d+\.\d+\n\Z")

    def test_with_no_command_it_lists_them_and_fails(self):
        outcome = self.breakeven(code=2)
        for command in COMMANDS:
            self.assertIn(command, outcome.err)

    def test_each_command_has_help(self):
        for command in COMMANDS:
            self.assertIn(f"breakeven {command}", self.breakeven(command, "--help").out)
        self.assertFalse(self.cached_profile.exists())

    def test_an_unknown_word_is_named(self):
        for words in (["reprot"], ["report", "--jsno"], ["run", "--sumary", "--", "true"]):
            unknown = words[min(1, len(words) - 1)]
            self.assertIn(unknown, self.breakeven(*words, code=2).err)

    def test_a_bad_setting_is_refused(self):
        for words in (["report"], ["calibrate"], ["probe"], ["explain", "potrf", 10]):
            self.assert_refused(words, "BREAKEVEN_MODE=fast", 2, {"BREAKEVEN_MODE": "fast"})

    def test_output_that_cannot_be_written_is_an_error(self):
        outcome = self.execute(["sh", "-c", '"$0" --version >/dev/full', BUILD.command], code=1)
        self.assertIn("cannot write", outcome.err)


if __name__ == "__main__":
    case.main()
