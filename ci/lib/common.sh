# Sourced by each step of ci/test. It adds to base.sh a $scratch folder that is removed at exit, and
# one guest cache for all steps, apart from the user's own.
# shellcheck shell=bash
source "$(dirname "${BASH_SOURCE[0]}")/base.sh"

use_ccache
export XDG_CACHE_HOME=$build/cache
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# quietly COMMAND...: shows its output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) || fail "$*"$'\n'"$output"
}

# expect_output TEXT COMMAND...: it must succeed, and print TEXT somewhere.
expect_output() {
  local text=$1 output
  shift
  output=$("$@" 2>&1) || fail "$*"$'\n'"$output"
  [[ $output == *"$text"* ]] || fail "expected \"$text\" from: $*"$'\n'"$output"
}

# copy_checkout FOLDER: the working tree as it is now, without git's folder and the builds.
copy_checkout() {
  mkdir -p "$1"
  tar -C "$root" --exclude-vcs --anchored --exclude=./build --exclude='./build-*' -c . | tar -C "$1" -x
}

# use_prefix PREFIX: lets the shell, pkg-config, CMake and the loader find what is installed there.
use_prefix() {
  local libraries
  libraries=$(dirname "$(find "$1" -name pkgconfig)")
  export PATH=$1/bin:$PATH PKG_CONFIG_PATH=$libraries/pkgconfig LD_LIBRARY_PATH=$libraries
  export CMAKE_PREFIX_PATH=$1
}

# install_into PREFIX [BUILD_FOLDER]
install_into() {
  quietly cmake --install "${2:-$build}" --prefix "$1"
  use_prefix "$1"
}
