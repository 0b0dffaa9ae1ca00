"""Makes the package in a build folder look installed, its .pth file included."""

import os
import site

site.addsitedir(os.environ["TEST_SITE"])
