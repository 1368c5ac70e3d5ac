#!/bin/bash
# Installs, uses, upgrades and uninstalls the Linux installer as the user `nobody`, with no network.
#
#   sudo installer/try_offline.sh INSTALLER.sh NEWER.sh [--models FOLDER] [--skip-example]
#
# The example needs BERT, from the installer or in FOLDER. Everyone must be able to read the
# arguments. Needs xvfb-run, xdotool, gio and ip. Screenshots stay in the folder named at the end.
set -euo pipefail

fail() { echo "FAILED: $*" >&2; exit 1; }
step() { echo; echo "== $* (at $SECONDS s)"; }

if [ "${1:-}" != --inside ]; then
    [ $# -ge 2 ] || { sed -n '2,7s/^# \?//p' "$0" >&2; exit 2; }
    older=$(realpath -e "$1") newer=$(realpath -e "$2") models='' example=--example
    shift 2
    while [ $# -gt 0 ]; do
        case $1 in
            --models) models=$(realpath -e "$2"); shift 2 ;;
            --skip-example) example=''; shift ;;
            *) fail "$1 is not an option" ;;
        esac
    done
    [ "$(id -u)" = 0 ] || fail "only root can take the network away and change the user"
    work=$(mktemp -d -t syntrace-trial.XXXXXX)
    trap 'rm -rf "$work/home"' EXIT
    cp "$0" "$work/trial.sh"
    cp "$(dirname "$0")/smoke.py" "$work"
    mkdir "$work/home"
    chown -R nobody "$work"
    cd "$work"
    unshare --net sh -c 'ip link set lo up && exec "$@"' - \
        setpriv --reuid nobody --regid "$(id -g nobody)" --clear-groups \
        env -i HOME="$work/home" PATH=/usr/bin:/bin LANG=C.UTF-8 SYNTRACE_MODELS="$models" \
        xvfb-run -a -s '-screen 0 1366x768x24 -noreset' \
        bash trial.sh --inside "$older" "$newer" "$example"
    exit
fi

older=$2 newer=$3 example=$4
prefix="$HOME/My programs/Syntrace"
syntrace=$prefix/bin/syntrace
study="$HOME/Documents/Syntrace/Example study"
shortcut=$HOME/.local/share/applications/syntrace_syntrace.desktop
personal_files() {
    find "$HOME/Documents" "$HOME/.config/Syntrace" -type f -exec sha256sum {} + | sort
}
open_from_the_menu() {
    gio launch "$shortcut"
    window=$(timeout 300 xdotool search --sync --onlyvisible --name '^Syntrace$' | head -1) ||
        fail "the shortcut opens no window"
    process=$(xdotool getwindowpid "$window")
    libraries=$(cat "/proc/$process/maps")
    kill "$process"
    grep -qF "$prefix/lib/libxcb-cursor" <<<"$libraries" || fail "Qt ignores the bundled libxcb-cursor"
    [ -f "$(sed -n 's/^Icon=//p' "$shortcut" | sed 's/\\s/ /g')" ] || fail "the shortcut has no icon"
}

step "Installing as $(id -un)"
[ -z "$(ip route)" ] || fail "there is a network"
[ -z "$SYNTRACE_MODELS" ] || [ ! -w "$SYNTRACE_MODELS" ] || fail "the models are not read-only"
sh "$older" -b -p "$prefix"
du -sh "$prefix"
before=$("$syntrace" --version)

step "Opening $before from its shortcut"
open_from_the_menu

step "Using it"
mkdir -p "$HOME/.config/Syntrace"
echo '{"use_gpu": false}' >"$HOME/.config/Syntrace/preferences.json"
"$prefix/bin/python" -I smoke.py pictures ${example:+"$example"}
if [ -z "$example" ]; then
    "$prefix/bin/python" -I -c '
import pathlib, sys
from syntrace.analysis.analyses.catalogue import Study, StudyFolder
StudyFolder(pathlib.Path(sys.argv[1])).save(Study())' "$study"
fi
kept=$(personal_files)
grep -q study.json <<<"$kept" || fail "there is no study to keep"
grep -q Syntrace.ini <<<"$kept" || fail "there are no settings to keep"

step "Installing a newer version over it"
sh "$newer" -b -u -p "$prefix"
after=$("$syntrace" --version)
[ "$after" != "$before" ] || fail "it is still $before"
[ "$(find "$prefix" -name 'syntrace-*.dist-info' | wc -l)" = 1 ] || fail "$before is still there"
[ "$(personal_files)" = "$kept" ] || fail "the upgrade changed studies or settings"
open_from_the_menu
said=$("$syntrace" run "$study" 2>&1) || fail "$after cannot run the study: $said"
grep -q 'Nothing was stale' <<<"$said" || fail "$after computes the study again: $said"

step "Uninstalling $after"
kept=$(personal_files)
echo 'saved in the wrong place' >"$prefix/notes.txt"
"$prefix/uninstall.sh" --yes
left=$(find "$prefix" -mindepth 1)
[ "$left" = "$prefix/notes.txt" ] || fail "only notes.txt should be left, but there is: $left"
[ ! -e "$shortcut" ] || fail "the shortcut is left"
[ "$(personal_files)" = "$kept" ] || fail "uninstalling changed studies or settings"

step "Passed. Screenshots are in $PWD/pictures"
