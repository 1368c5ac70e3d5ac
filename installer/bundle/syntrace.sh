#!/bin/sh
# -I, so that no other Python's packages or variables replace the pinned ones.
bin=$(dirname "$(readlink -f "$0")")
exec "$bin/python" -I "$bin/../share/syntrace/start.py" "$@"
