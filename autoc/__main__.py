"""`python -m autoc`."""

import sys

from autoc.tools.cli import main

if __name__ == "__main__":
    sys.exit(main())
