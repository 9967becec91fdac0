#!/usr/bin/env bash
# Installs the reference tools that the tests compare Heddle with. It needs Debian or Ubuntu and
# micromamba. The tests look for the tools in $HEDDLE_TOOLS, by default ~/.cache/heddle-tools.
set -euo pipefail

tools=${HEDDLE_TOOLS:-$HOME/.cache/heddle-tools}
debian_packages=(libvulkan1 chromium clang g++ spirv-cross)

if ! command -v micromamba >/dev/null; then
  echo "install-tools: micromamba is not on PATH; see https://mamba.readthedocs.io" >&2
  exit 1
fi

if ! dpkg -s "${debian_packages[@]}" >/dev/null 2>&1; then
  sudo=$([[ $(id -u) == 0 ]] || echo sudo)
  $sudo apt-get update -qq
  $sudo apt-get install -y -qq --no-install-recommends "${debian_packages[@]}"
fi

# Each group has a prefix of its own, as their pins on SPIRV-Tools conflict.
install() {
  local prefix=$tools/$1
  shift
  [[ $(cat "$prefix/.packages" 2>/dev/null) == "$*" ]] && return
  micromamba create --yes --prefix "$prefix" --override-channels --channel conda-forge "$@"
  echo "$*" >"$prefix/.packages"
}

install spirv spirv-tools=2026.4
install glslang glslang=16.6
install headers spirv-headers
install vulkan-headers libvulkan-headers=1.4.341
install lavapipe mesa-lavapipe=26.2
install validation vulkan-validation-layers=1.4.341
install pocl pocl-cpu=7
install nvrtc cuda-nvrtc=13.0

# The layer's own manifest names its library without a folder, where the loader cannot find it.
manifest=VkLayer_khronos_validation.json
mkdir -p "$tools/validation/layer.d"
sed 's|"library_path": "|&../lib/|' "$tools/validation/share/vulkan/explicit_layer.d/$manifest" \
  >"$tools/validation/layer.d/$manifest"
