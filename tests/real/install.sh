#!/usr/bin/env bash
# Installs the servers and the browser that the tests marked `real` need. Run it from the root of a checkout, on
# Debian, with Node 22.19 or later on PATH. What is already installed is left as it is.
set -euo pipefail

GHOST=6.65.0
ATPROTO_DEV_ENV=0.6.7
ATPROTO_PDS=0.5.35
SQLITE=12.11.1 # Ghost's own pin. The PDS accepts it too, so it is compiled only once.
PNPM=10

# None of these packages carries a service, so apt starts nothing.
PACKAGES=(mariadb-server-core mariadb-client-core php-cli php-mysql php-gd php-xml php-mbstring
  chromium g++ make python3)
# These are unpacked instead, because installing WordPress would install and start Apache.
UNPACKED=(wordpress wordpress-theme-twentytwentythree php-getid3 libjs-cropper libjs-underscore)

tools=$PWD/.tools
abi=$(node -p process.versions.modules)
sudo=$([ "$(id -u)" = 0 ] || echo sudo)
npm_config_nodedir=$(node -p 'path.resolve(process.execPath, "../..")')
export npm_config_nodedir npm_config_update_notifier=false npm_config_audit=false npm_config_fund=false
export npm_config_loglevel=error DO_NOT_TRACK=1 SCARF_ANALYTICS=false

has() { [ "$(cat "$tools/$1/.installed" 2>/dev/null)" = "$2" ]; }

enter_empty() {
  echo "Installing $1 into .tools/$1"
  rm -rf "${tools:?}/$1"
  mkdir -p "$tools/$1"
  cd "$tools/$1"
}

debian() {
  local missing=()
  for package in "${PACKAGES[@]}"; do
    [ "$(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
  done
  if [ ${#missing[@]} = 0 ] && has wordpress "${UNPACKED[*]}"; then return; fi
  $sudo apt-get update -qq
  $sudo env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=300 install -qq --no-install-recommends \
    "${missing[@]}" >/dev/null
}

wordpress() (
  if has wordpress "${UNPACKED[*]}"; then return; fi
  enter_empty wordpress
  apt-get -o APT::Sandbox::User="$(id -un)" download -qq "${UNPACKED[@]}"
  for archive in ./*.deb; do dpkg-deb -x "$archive" .; done
  rm ./*.deb
  echo "${UNPACKED[*]}" >.installed
)

sqlite() (
  if has sqlite "$SQLITE $abi"; then return; fi
  enter_empty sqlite
  npm install --prefix . --ignore-scripts "better-sqlite3@$SQLITE"
  npm_config_build_from_source=true JOBS=max npm rebuild --prefix . better-sqlite3
  cp node_modules/better-sqlite3/build/Release/better_sqlite3.node .
  rm -r node_modules
  echo "$SQLITE $abi" >.installed
)

add_sqlite() {
  install -D "$tools/sqlite/better_sqlite3.node" node_modules/better-sqlite3/build/Release/better_sqlite3.node
}

ghost() (
  if has ghost "$GHOST $abi"; then return; fi
  enter_empty ghost
  tar -xzf "$(npm pack --silent "ghost@$GHOST")" --strip-components=1
  rm ./ghost-*.tgz
  npm exec --yes --prefix "$tools/sqlite" "pnpm@$PNPM" -- install --prod --ignore-scripts --reporter=append-only \
    --loglevel=error --config.manage-package-manager-versions=false --config.engine-strict=false \
    --config.update-notifier=false --no-frozen-lockfile
  add_sqlite
  echo "$GHOST $abi" >.installed
)

pds() (
  if has pds "$ATPROTO_DEV_ENV $ATPROTO_PDS $abi"; then return; fi
  enter_empty pds
  cat >package.json <<JSON
{
  "private": true,
  "dependencies": {"@atproto/dev-env": "$ATPROTO_DEV_ENV", "@atproto/pds": "$ATPROTO_PDS"},
  "overrides": {"better-sqlite3": "$SQLITE"}
}
JSON
  npm install --ignore-scripts
  add_sqlite
  echo "$ATPROTO_DEV_ENV $ATPROTO_PDS $abi" >.installed
)

debian
wordpress
sqlite
ghost
pds
