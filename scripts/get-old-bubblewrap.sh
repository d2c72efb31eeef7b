#!/usr/bin/env bash
# Unpacks Debian 12's bubblewrap 0.8 into .cache/, for the tests and the benchmark. Nothing is installed.
set -euo pipefail
target="$(cd "$(dirname "$0")/.." && pwd)/.cache/bubblewrap-old"
[ -x "$target/usr/bin/bwrap" ] && exit
version=$(apt-cache madison bubblewrap | awk '$3 ~ /^0\.8\./ && !found++ { print $3 }')
[ -n "$version" ] || { echo "apt offers no bubblewrap 0.8. Run apt-get update on Debian 12, or put one at $target/usr/bin/bwrap." >&2; exit 1; }
download=$(mktemp -d)
trap 'rm -r "$download"' EXIT
(cd "$download" && apt-get download -qq "bubblewrap=$version")
mkdir -p "$target"
dpkg -x "$download"/*.deb "$target"
