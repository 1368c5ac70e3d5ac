"""Open the Syntrace window: python main.py [STUDY]"""

import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

if __name__ == "__main__":
    if find_spec("syntrace") is None:
        # Bootstrap finds or makes the environment that has it.
        bootstrap = Path(__file__).parent / "installer" / "bootstrap.py"
        sys.exit(subprocess.call([sys.executable, str(bootstrap), "run", *sys.argv[1:]]))

    from syntrace.analysis.cli import main

    sys.exit(main(sys.argv[1:]))
