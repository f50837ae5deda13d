# Gets the tools that the steps of `run` need. All but the system's packages go into the user's cache folder, or into
# a node_modules of the clone, and are installed only once.

tools=${XDG_CACHE_HOME:-$HOME/.cache}/wrlconv-ci
case $(uname) in
  MINGW* | MSYS*) scripts=Scripts exe=.exe ;;
  *) scripts=bin exe= ;;
esac
# Without this, Python on Windows reads and writes text in a code page.
export PYTHONUTF8=1

fail() {
  echo "error: $1" >&2
  exit 1
}

apt_install() {
  dpkg --status "$@" >/dev/null 2>&1 && return
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get --quiet --option DPkg::Lock::Timeout=600)
  [ "$(id -u)" = 0 ] || apt=(sudo "${apt[@]}")
  "${apt[@]}" update
  "${apt[@]}" install --yes --no-install-recommends "$@"
}

# Makes the environment $1 in Python 3.11, which is that of Blender 4.2 to 5.0.
make_venv() {
  local python
  [ -x "$tools/$1/$scripts/python$exe" ] && return
  for python in python3.11 python3 python; do
    if [[ $("$python" --version 2>/dev/null) = "Python 3.11."* ]]; then
      "$python" -m venv "$tools/$1"
      return
    fi
  done
  fail "this step needs Python 3.11"
}

pip_install() {
  "$tools/$1/$scripts/python" -m pip install --quiet --disable-pip-version-check "${@:2}"
}

# Puts a Python on the PATH that has the named packages, in the versions of requirements.txt.
use_python() {
  make_venv python
  [ $# = 0 ] || pip_install python --constraint .ci/requirements.txt "$@"
  export PATH=$tools/python/$scripts:$PATH
}

# Installs the packages of the package.json in the folder $1.
use_node() {
  if [ -f "$1/package-lock.json" ]; then
    [ "$1/node_modules" -nt "$1/package-lock.json" ] || npm ci --silent --prefix "$1"
  else
    npm install --silent --no-package-lock --prefix "$1"
  fi
  export PATH=$PWD/$1/node_modules/.bin:$PATH
}

# Makes the environment $1 from conda-forge's packages.
use_conda() {
  local conda
  [ -d "$tools/$1/bin" ] && return
  conda=$(command -v micromamba || command -v conda) || fail "this step needs micromamba or conda"
  "$conda" create --yes --quiet --prefix "$tools/$1" --override-channels --channel conda-forge "${@:2}"
}

use_actionlint() {
  use_conda actionlint actionlint=1.7.12
  export PATH=$tools/actionlint/bin:$PATH
}

# The oldest Blender that the extension supports, the last with Python 3.11, and the newest.
use_other_blenders() {
  local version
  for version in 4.2.23 5.0.1; do
    make_venv "bpy-$version"
    pip_install "bpy-$version" "bpy==$version"
  done
  use_conda bpy-5.3 python=3.13 pip
  pip_install bpy-5.3 --root-user-action ignore bpy==5.3.1 $(grep -E '^(pillow|pytest)=' .ci/requirements.txt)
}

# Where rustup cannot fetch the Windows target, conda-forge has the source to build its standard library from.
use_rust_for_windows() {
  if [ -z "${WRLCONV_WINDOWS_RUST:-}" ] && ! rustup target add x86_64-pc-windows-gnu 2>/dev/null; then
    use_conda rust rust=1.95.0 rust-src=1.95.0
    export WRLCONV_WINDOWS_RUST=$tools/rust
  fi
}

# Runs a command with a Rust that builds for browsers. Another toolchain than rustup's gets a target folder of its own.
with_wasm() {
  if rustup target add wasm32-unknown-unknown 2>/dev/null; then
    "$@"
  else
    use_conda rust-wasm rust=1.96.0 rust-std-wasm32-unknown-unknown=1.96.0
    PATH=$tools/rust-wasm/bin:$PATH CARGO_TARGET_DIR=$PWD/target/wasm "$@"
  fi
}

# Steps that run side by side must not install into one folder at once.
install_all_tools() {
  use_python --requirement .ci/requirements.txt
  use_other_blenders
  use_actionlint
  use_rust_for_windows
  with_wasm true
  cargo fetch --locked
}
