# Shared by the project's shell scripts.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/postfx

fail() {
  echo "$*" >&2
  exit 1
}

as_root() {
  if [[ $EUID == 0 ]]; then "$@"; else sudo "$@"; fi
}

# require PROGRAM PACKAGE...: install the packages unless the program is there.
require() {
  command -v "$1" >/dev/null && return
  command -v apt-get >/dev/null || fail "Please install $1, or set BLENDER to Blender 4.2 or later"
  { as_root apt-get update -qq && as_root apt-get install -y -qq "${@:2}"; } >&2
}
