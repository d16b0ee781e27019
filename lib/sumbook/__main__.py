"""`python -m sumbook`."""

import sys

from sumbook.cli import main

sys.exit(main())
