# shellcheck shell=bash
# Shared by the other scripts: installs what is missing, saying so. Source it from the repository's root.

cache="${XDG_CACHE_HOME:-$HOME/.cache}/stt-assistant"
target="${CARGO_TARGET_DIR:-$PWD/target}"
export target PATH="$PATH:$HOME/.cargo/bin:$cache/llama.cpp/bin:$cache/whisper.cpp/bin:$cache/ollama/bin"

say() { printf '==> %s\n' "$*" >&2; }
have() { command -v "$1" >/dev/null; }
as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }

# Takes Debian's package names. On another distribution it can only name them.
need_packages() {
    if ! have apt-get; then
        say "This is not Debian or Ubuntu. If a step fails, install the equivalents of: $*"
        return
    fi
    local package missing=()
    for package in "$@"; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    say "Installing ${missing[*]}"
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
}

need_build_tools() {
    need_packages build-essential cmake libclang-dev libasound2-dev pkg-config ca-certificates curl tzdata
    if ! have cargo; then
        say "Installing Rust with rustup"
        curl --proto '=https' -fsS https://sh.rustup.rs | sh -s -- -y --no-modify-path
    fi
}

# whisper.cpp needs newer Vulkan headers than Debian 12 has.
need_vulkan() {
    need_packages libvulkan-dev glslc
    grep -qs VkLayerSettingEXT "${VULKAN_SDK:-/usr}/include/vulkan/vulkan_core.h" && return
    [ -d "$cache/vulkan/include/vulkan" ] || from_conda_forge vulkan 'libvulkan-headers=1.4' || {
        say "The Vulkan headers are too old. Install the Vulkan SDK and set VULKAN_SDK, or micromamba so that this script can."
        return 1
    }
    export VULKAN_SDK="$cache/vulkan"
}

# Usage: from_conda_forge NAME SPECIFICATION; the programs end up in $cache/NAME/bin.
from_conda_forge() {
    local conda
    conda=$(command -v micromamba || command -v mamba || command -v conda) || return 1
    say "Installing $1 from conda-forge into $cache/$1"
    "$conda" create --quiet --yes --prefix "$cache/$1" --override-channels --channel conda-forge "$2" >&2
}

# Fails if there is no way to get one. Unlike its llama.cpp, conda-forge's Ollama has vector instructions.
need_ollama() {
    have ollama || from_conda_forge ollama 'ollama=*=cpu*'
}

# For the tests, which need no speed of it. Fails if there is no way to get one.
need_llama_server() {
    have llama-server && return
    if have apt-cache && apt-cache show llama.cpp >/dev/null 2>&1; then
        need_packages llama.cpp
    elif ! from_conda_forge llama.cpp 'llama.cpp=*=cpu*' && have brew; then
        say "Installing llama.cpp with Homebrew"
        brew install llama.cpp >&2
    fi
    have llama-server
}

# The official servers that the MCP tests and benchmarks talk to.
need_mcp_servers() {
    export PATH="$PATH:$cache/mcp-node/node_modules/.bin:$cache/mcp-time"
    need_python mcp-python mcp-server-time==2026.10.19
    mkdir -p "$cache/mcp-time"
    ln -sf "$cache/mcp-python/bin/mcp-server-time" "$cache/mcp-time"
    have mcp-server-everything && have mcp-server-filesystem && return
    have npm || need_packages nodejs npm
    say "Installing the everything and filesystem MCP servers into $cache/mcp-node"
    npm install --silent --no-audit --prefix "$cache/mcp-node" @modelcontextprotocol/server-{everything,filesystem}@2026.8.31
}

# piper, and one of its voices.
need_piper() {
    need_python piper piper-tts huggingface_hub
    mkdir -p "$cache/piper/program"
    ln -sf "$cache/piper/bin/piper" "$cache/piper/program"
    export PATH="$PATH:$cache/piper/program"
    local file
    for file in en_US-john-medium.onnx{,.json}; do
        [ -e "$cache/piper/$file" ] || cp "$("$cache/piper/bin/python" -c \
            'import sys, huggingface_hub as hub; print(hub.hf_hub_download("rhasspy/piper-voices", sys.argv[1]))' \
            "en/en_US/john/medium/$file")" "$cache/piper/$file"
    done
}

# Usage: need_python NAME PACKAGE...; the programs end up in $cache/NAME/bin.
need_python() {
    local folder="$cache/$1"
    shift
    [ "$(cat "$folder/packages" 2>/dev/null)" != "$*" ] || return 0
    need_packages python3-venv
    say "Installing $* into $folder"
    python3 -m venv "$folder"
    "$folder/bin/pip" install --quiet --disable-pip-version-check "$@"
    echo "$*" >"$folder/packages"
}
