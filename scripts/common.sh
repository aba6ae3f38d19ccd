# What the scripts share. Sourcing it moves to the root of the checkout.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

python="$PWD/build/venv/bin/python"

# Installs those of the given Debian packages that are missing.
install_packages() {
  if ! command -v dpkg-query > /dev/null; then
    echo "error: this script needs Debian 12; elsewhere, build with CMake" >&2
    return 1
  fi
  local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q)
  for package; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2> /dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}"
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  "${apt[@]}" update
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}"
}

require_micromamba() {
  command -v micromamba > /dev/null && return 0
  echo "error: install micromamba, which fetches packages from conda-forge" >&2
  return 1
}

# Installs a requirements file into build/venv, unless it is there already.
install_requirements() {
  local installed="build/venv/$(basename "$1")"
  cmp -s "$1" "$installed" && return 0
  echo "Installing $1 into build/venv"
  install_packages ca-certificates python3 python3-venv
  /usr/bin/python3 -m venv build/venv
  "$python" -m pip install -q --disable-pip-version-check -r "$1"
  cp "$1" "$installed"
}

# What `scripts/wheel --from` needs.
install_wheel_requirements() {
  install_packages liblld-22-dev libpolly-22-dev
  install_requirements scripts/requirements-wheel.txt
}
