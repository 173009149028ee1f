# shellcheck shell=bash
# What the release and CI scripts share: above all, tools that are fetched once and kept outside the checkout.

cache=${HOOKGUARD_BUILD_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/hookguard-build}

# provide FOLDER FUNCTION [ARGUMENT]...: runs `FUNCTION FOLDER [ARGUMENT]...` to fill the folder, unless an earlier run finished doing so.
provide() (
  folder=$1
  fill=$2
  shift 2
  mkdir -p "$cache"
  exec 9>"$folder.lock"
  flock 9
  if [[ ! -e $folder/.ready ]]; then
    echo "Fetching into $folder" >&2
    rm -rf --one-file-system "$folder"
    "$fill" "$folder" "$@" >&2
    touch "$folder/.ready"
  fi
)

# use_python_tools NAME==VERSION...: puts the packages' programs on PATH.
use_python_tools() {
  local name=${*//==/-}
  local folder=$cache/${name// /+}
  provide "$folder" install_python_tools "$@"
  PATH=$folder/bin:$PATH
}

install_python_tools() {
  local folder=$1
  shift
  python3 -m venv "$folder"
  "$folder/bin/pip" install --quiet "$@"
}

# use_npm_tools NAME@VERSION...: puts the packages' programs on PATH, and their folder in `npm_tools`.
use_npm_tools() {
  npm_tools=$cache/npm-$(cksum <<<"$*" | cut -d' ' -f1)
  provide "$npm_tools" install_npm_tools "$@"
  PATH=$npm_tools/node_modules/.bin:$PATH
}

install_npm_tools() {
  npm install --silent --ignore-scripts --no-audit --no-fund --prefix "$@"
}

use_wheel_installers() {
  use_python_tools uv==0.14.0
  use_python_tools pipx==1.22.0
}

# linking PROGRAM: prints "static" or "dynamic".
linking() {
  local headers
  headers=$(readelf --program-headers "$1") || return
  if [[ $headers == *INTERP* ]]; then echo dynamic; else echo static; fi
}
