"""The manual's links lead somewhere."""

import re
import unittest
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Links(unittest.TestCase):
    def test_each_names_a_file_and_a_heading_that_exist(self):
        for page in [*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/*.md")]:
            for file, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text()):
                with self.subTest(page=page.name, link=f"{file}#{anchor}"):
                    target = page.parent / file if file else page
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in anchors(target))


if __name__ == "__main__":
    unittest.main()
