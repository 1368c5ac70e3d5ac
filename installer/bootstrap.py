"""Set Syntrace up, then run or test it.

python installer/bootstrap.py run [STUDY]
python installer/bootstrap.py test [pytest arguments]
"""

# Any Python must be able to read this file, or an old one shows a syntax error and no advice.
import sys

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit(
        "Syntrace needs Python 3.11 or later, and this is Python "
        + sys.version.split()[0]
        + ". Install a newer one, then run this command with it."
    )

if __name__ == "__main__":
    from launch import main

    sys.exit(main(sys.argv[1:]))
