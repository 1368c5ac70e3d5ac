"""What the shortcut and the `syntrace` command of an installation run."""

import sys

from syntrace.analysis.cli import main

if __name__ == "__main__":
    sys.exit(main())
