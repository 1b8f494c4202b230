# Sourced by every script here: strict mode, where things are, and how to install and build.
# shellcheck shell=bash disable=SC2034
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=$root/build
xtcbench=$build/xtcbench
export CMAKE_GENERATOR=Ninja
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

heading() { printf '\n== %s\n' "$*"; }

fail() {
  printf '%s: %s\n' "${0##*/}" "$*" >&2
  exit 1
}

# targets_where CONDITION: the names, one a line, of the rows of the table for which jq finds it true.
# Only the group `all` is installed with `targets`.
targets_where() { jq --raw-output ".[] | select($1).name" "$root/cross/targets.json"; }

# compiler_packages GROUP: jq may not be installed yet.
compiler_packages() {
  awk -F '"' -v wanted="\"group\": \"$1\"" '
    /"name":/ { chosen = index($0, wanted) }
    chosen && $2 == "compiler_package" { gsub(/ /, "\n", $4); print $4 }' "$root/cross/targets.json"
}

# packages_for USE...: their relations from ci/packages, one a line.
packages_for() {
  local use
  for use; do
    sed -n "s/^$use  *//p" "$root/ci/packages"
    case $use in
      targets) compiler_packages all ;;
      extra) compiler_packages extra ;;
    esac
  done
}

# as_root COMMAND...
as_root() {
  local sudo=()
  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "there is no sudo. As root, run: ${*@Q}"
    sudo=(sudo)
  fi
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive "$@"
}

# apt_get ARGUMENT...: with fresh lists of packages.
apt_get() {
  local apt=(apt-get --yes --quiet -o DPkg::Lock::Timeout=300)
  # One unreachable third-party source fails the update; the install says whether that matters.
  (as_root "${apt[@]}" update) || true
  as_root "${apt[@]}" "$@"
}

# install_packages USE...: asks for root only if something is missing.
install_packages() {
  local relations
  mapfile -t relations < <(packages_for "$@")
  install_relations "${relations[@]}"
}

# install_relations RELATION...: the same, for packages in Debian's dependency syntax.
install_relations() {
  local relations=("$@") plan
  if ! command -v apt-get >/dev/null; then
    echo "This system has no apt. Going on, in the hope that it has what Debian calls:" >&2
    printf '  %s\n' "${relations[@]}" >&2
    return
  fi

  local satisfy=(satisfy --quiet --no-install-recommends --no-remove "${relations[@]}")
  if plan=$(LC_ALL=C apt-get --simulate "${satisfy[@]}" 2>&1) && [[ $plan != *$'\nInst '* ]]; then
    return
  fi

  heading "Installing the missing packages"
  # A test starts its own sshd on loopback. The package would also open port 22 to the network.
  if [[ ${relations[*]} == *openssh-server* && ! -e /usr/sbin/sshd ]]; then
    echo "Keeping the new ssh service off. To turn it on, delete /etc/ssh/sshd_not_to_be_run."
    as_root install -D -m 644 /dev/null /etc/ssh/sshd_not_to_be_run
  fi
  apt_get "${satisfy[@]}"
}

# configure FOLDER OPTION...: quiet unless something is wrong. Ninja is chosen only for a new
# folder, so one that was made by hand with another generator still works.
configure() { cmake -S "$root" -B "$@" --log-level=WARNING >/dev/null; }

# The tests build the same sources several times over, in several places.
use_ccache() {
  export CMAKE_C_COMPILER_LAUNCHER=ccache CMAKE_CXX_COMPILER_LAUNCHER=ccache
  export CCACHE_DIR=${CCACHE_DIR:-$build/ccache} CCACHE_BASEDIR=${CCACHE_BASEDIR:-$root}
}

# use_conda_tool NAME[=VERSION]: puts on PATH a program that Debian 12 does not package.
use_conda_tool() {
  local name=${1%%=*}
  local prefix=$build/tools/$name
  command -v "$name" >/dev/null && return
  if [[ ! -x $prefix/bin/$name ]]; then
    command -v micromamba >/dev/null || fail "install $name, or micromamba to fetch it from conda-forge"
    micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "$1"
  fi
  PATH=$prefix/bin:$PATH
}

# use_zig: the one compiler that apt does not have.
use_zig() { use_conda_tool "zig=$(jq --raw-output 'map(.zig.version // empty)[0]' "$root/cross/targets.json")"; }

# use_compilers_of TARGET...: fetches zig if one of them needs it.
use_compilers_of() {
  local target
  for target in $(targets_where .zig); do
    [[ " $* " != *" $target "* ]] || use_zig
  done
}
