#!/bin/bash
# Installs the last commit with pip, from git and then as a wheel, into a new environment with only
# the declared dependencies, and uses each away from the checkout. Needs xvfb-run.
#
#   installer/try_pip.sh [--example]
#
# With --example, each also computes the example study, with BERT from SYNTRACE_MODELS or the hub.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
python3 -m venv venv
pip() { venv/bin/python -I -m pip --quiet "$@"; }
use() {
    names=$(cut -d/ -f1 venv/lib/*/site-packages/syntrace-*.dist-info/RECORD | sort -u |
        grep -vx '\.\.\|syntrace-.*\.dist-info')
    [ "$names" = syntrace ] || { echo "FAILED: it adds these names: $names" >&2; exit 1; }
    venv/bin/syntrace --version
    HOME=$(mktemp -d -p "$work") xvfb-run -a -s '-screen 0 1366x768x24 -noreset' \
        venv/bin/python -I "$root/installer/smoke.py" pictures "$@"
}

echo "== From git"
pip install --no-compile --constraint "$root/installer/constraints.txt" "git+file://$root"
use "$@"
echo "== From a wheel"
pip uninstall --yes syntrace
pip wheel --no-deps --wheel-dir dist "git+file://$root"
pip install --no-compile --no-deps dist/*.whl
use "$@"
echo "== Passed in $SECONDS s"
