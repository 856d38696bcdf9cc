#!/bin/sh
# Installs the site generators that test_site_builds.py needs and that are not on PATH, and links them in .tools/bin.
# It carries on past one that cannot be had; the tests then skip that generator and say so.
set -u
tools="$(cd "$(dirname "$0")/../.." && pwd)/.tools"
mkdir -p "$tools/bin"
PATH="$tools/bin:$PATH"

has() { command -v "$1" >/dev/null; }

from_conda() { # package, program
    has micromamba && micromamba create -y -q -p "$tools/generators/$2" -c conda-forge "$1" >/dev/null &&
        ln -sf "$tools/generators/$2/bin/$2" "$tools/bin/$2"
}

from_apt() {
    has apt-get || return 1
    sudo=$([ "$(id -u)" = 0 ] || echo sudo)
    $sudo apt-get update -qq && $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$1"
}

astro_from_npm() {
    if ! node -e 'process.exit(parseInt(process.versions.node) < 22 ? 1 : 0)' 2>/dev/null; then
        from_conda nodejs=24 node || return 1
        PATH="$tools/generators/node/bin:$PATH"
    fi
    mkdir -p "$tools/generators/astro" &&
        npm install --prefix "$tools/generators/astro" --no-audit --no-fund --no-update-notifier --loglevel error astro@7 &&
        ln -sf "$tools/generators/astro/node_modules/.bin/astro" "$tools/bin/astro"
}

has hugo || from_conda hugo hugo || echo "Hugo could not be installed. Put it on PATH to test against it." >&2
has jekyll || from_apt jekyll || echo "Jekyll could not be installed. Put it on PATH to test against it." >&2
has zola || from_conda zola zola 2>/dev/null || echo "Zola could not be installed. Put it on PATH to test against it." >&2
has astro || astro_from_npm || echo "Astro could not be installed. Put it on PATH to test against it." >&2
