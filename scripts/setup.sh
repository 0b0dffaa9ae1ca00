# shellcheck shell=bash
# Set-up that the other scripts share. Sourcing it moves to the top of the repository.

cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.." || exit

fail() {
  echo "error: $*" >&2
  exit 1
}

# Whether a Debian package, or a program that stands in for it, is installed.
is_present() {
  case $1 in
    # These often come from pip or conda instead.
    cmake) command -v cmake >/dev/null ;;
    ninja-build) command -v ninja >/dev/null ;;
    *) dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null | grep -qx installed ;;
  esac
}

# Installs those of the given packages that are missing. With none missing it needs no network.
install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu, so install the equivalents of these yourself: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    is_present "$package" || missing+=("$package")
  done
  if ((${#missing[@]} == 0)); then
    return
  fi
  command -v apt-get >/dev/null || fail "apt-get is not available to install: ${missing[*]}"
  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "root or sudo is needed to install: ${missing[*]}"
    as_root=(sudo)
  fi
  echo "Installing: ${missing[*]}"
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)
  # One unreachable third-party source fails the update, though the others are enough.
  "${apt[@]}" update || echo "apt-get update failed; trying the package lists already here." >&2
  "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" >/dev/null ||
    fail "apt-get could not install: ${missing[*]}"
}

# Installs what a build of the library needs, and any other packages given.
set_up_build() {
  install_packages g++ cmake ninja-build libopenblas-dev libeigen3-dev nlohmann-json3-dev \
    libcli11-dev libfmt-dev "$@"
  command -v cmake >/dev/null || fail "CMake 3.25 or later is needed"
  local version
  version=$(cmake --version | sed -n '1s/[^0-9]*//p')
  printf '%s\n' 3.25 "$version" | sort --check=quiet --version-sort ||
    fail "CMake 3.25 or later is needed, but $(command -v cmake) is $version; try: pip install cmake"
}

# make_venv FOLDER REQUIREMENT... makes a Python environment that holds only these wheels. It is
# made from $base_python, or else from the system's.
make_venv() {
  local folder=$1 python=${base_python:-/usr/bin/python3}
  shift
  local contents
  contents="$("$python" --version): $*"
  # Written last, so that an interrupted installation is made again.
  local stamp=$folder/requirements.txt
  if [[ -x $folder/bin/python && -f $stamp && $(<"$stamp") == "$contents" ]]; then
    return
  fi
  echo "Installing into $folder: $*"
  "$python" -m venv --clear "$folder"
  "$folder/bin/python" -m pip install --quiet --disable-pip-version-check --only-binary :all: "$@" ||
    fail "pip could not install: $*"
  echo "$contents" >"$stamp"
}

conda=$PWD/build/conda

# from_conda NAME PACKAGE... makes the environment $conda/NAME.
from_conda() {
  local stamp=$conda/$1/requirements.txt
  if [[ ! -f $stamp || $(<"$stamp") != "${*:2}" ]]; then
    rm -rf "${conda:?}/$1"
    micromamba create --quiet --yes --prefix "$conda/$1" --override-channels --channel conda-forge \
      "${@:2}" || fail "micromamba could not install: ${*:2}"
    echo "${*:2}" >"$stamp"
  fi
}

# Has later commands build for glibc 2.28, with Python 3.12 and none of this system's libraries.
use_wheel_tools() {
  command -v micromamba >/dev/null || fail "micromamba is needed, to install from conda-forge"
  from_conda wheel gxx_impl_linux-64=13 sysroot_linux-64=2.28 python=3.12 pip wheel cmake ninja \
    auditwheel patchelf
  from_conda headers eigen=3.4.0 fmt=11.2.0 nlohmann_json=3.12.0 cli11=2.5.0
  export PATH=$conda/wheel/bin:$PATH CMAKE_PREFIX_PATH=$conda/headers
  export CXX=$conda/wheel/bin/x86_64-conda-linux-gnu-g++
  export CUDAHOSTCXX=$CXX
  # It would add its own folder to every run path.
  sed -i 's/%{!static:-rpath [^}]*}//' "$("$CXX" -print-file-name=specs)"
  # Those systems' C++ runtime is too old, and their C library comes in several parts.
  export LDFLAGS='-static-libstdc++ -Wl,--push-state,--no-as-needed,-lpthread,-ldl,-lrt,--pop-state'
}

# Installs what the tests need as well.
set_up_tests() {
  local packages=(libgtest-dev gfortran libblas-dev liblapack-dev liblapacke-dev libblas-test
    liblapack-test r-base-core octave python3-numpy python3-venv openmpi-bin hpcc
    libscalapack-openmpi2.2 git pkgconf dpkg-dev file python3-dev libarmadillo-dev)
  if [[ $(uname -m) == x86_64 ]]; then
    packages+=(qemu-user)
  fi
  set_up_build "${packages[@]}"
  # A distribution's Python is often too old for the newest NumPy.
  local base_python=/usr/bin/python3
  if command -v micromamba >/dev/null; then
    from_conda python python pip
    base_python=$conda/python/bin/python
  fi
  # The wheels bring BLAS libraries of their own, under other names than the system's.
  make_venv build/venv numpy scipy pytest pytest-xdist hypothesis nanobind ipython scikit-learn
  # Later releases have their own LAPACK.
  make_venv build/jax-venv 'jax<0.12'
}

# The files as they are now, committed or not, become a repository with one commit.
snapshot_to() {
  mkdir "$1"
  # A file that has been deleted is listed twice.
  git ls-files -z --cached --others --deleted --exclude-standard | LC_ALL=C sort -z | uniq -zu |
    tar --create --null --files-from - | tar --extract --no-same-owner --directory "$1"
  # A git hook sets these to the checkout's own repository.
  unset "${!GIT_@}"
  export GIT_CONFIG_GLOBAL=/dev/null
  git init --quiet --initial-branch main "$1"
  git -C "$1" add --all
  git -C "$1" -c user.name=check -c user.email=check@localhost commit --quiet --message Snapshot
}
