#!/bin/sh
# Removes what the installer put here, and its shortcut. Any other file stays.
set -eu
prefix=$(dirname "$(readlink -f "$0")")
if [ ! -x "$prefix/_conda" ] || [ ! -d "$prefix/share/syntrace" ]; then
    echo "$prefix does not hold Syntrace. Run the uninstall.sh in the folder that does." >&2
    exit 1
fi
if [ "${1:-}" != --yes ]; then
    printf 'Remove Syntrace from %s? Studies and settings are kept. [y/N] ' "$prefix"
    read -r answer
    case $answer in y | Y | yes) ;; *) exit 1 ;; esac
fi
cd "$prefix"
packages=$(find conda-meta -name '*.json' | sed 's|.*/||; s|-[^-]*-[^-]*$||')
# shellcheck disable=SC2086  # one word a package
CONDA_ROOT_PREFIX=$prefix CONDA_REGISTER_ENVS=false CONDA_PKGS_DIRS=$prefix/pkgs \
    ./_conda remove --no-rc --offline --force --quiet --yes --prefix "$prefix" $packages >/dev/null
# conda sets aside links to folders as NAME.c~, and then forgets them.
rm -rf _conda conda-meta pkgs LICENSE.txt .nonadmin .installer.info Menu/menuinst.toml lib/*.c~
find . -path './lib/python3*' -name __pycache__ -prune -exec rm -rf {} +
cd /
find "$prefix" -depth -type d -empty -delete
if [ -d "$prefix" ]; then
    echo "Syntrace is removed. Files that it did not install are still in $prefix."
else
    echo "Syntrace is removed."
fi
