# Shared by scripts/run and scripts/test: finds what the machine lacks and, on Debian or Ubuntu, installs it.

missing=()
reasons=()

say() { echo "halfshade: $*" >&2; }

# want PACKAGE DESCRIPTION TEST...: adds the Debian package to the missing ones, unless the test command succeeds.
want() {
    local package=$1 what=$2
    shift 2
    if ! "$@" >/dev/null 2>&1; then
        missing+=("$package")
        reasons+=("$what")
    fi
}

has_library() { [[ $(PATH=$PATH:/sbin:/usr/sbin ldconfig -p) == *"$1"* ]]; }

has_vulkan_driver() {
    [ -n "${VK_DRIVER_FILES:-}${VK_ICD_FILENAMES:-}" ] ||
        compgen -G '/usr/share/vulkan/icd.d/*.json' || compgen -G '/etc/vulkan/icd.d/*.json'
}

has_opengl_driver() { compgen -G '/usr/lib*/dri/swrast_dri.so' || compgen -G '/usr/lib/*/dri/swrast_dri.so'; }

is_linux() { [ "$(uname -s)" = Linux ]; }

# Exits with a message unless the Rust version that Cargo.toml requires, or a later one, is installed.
check_rust() {
    local needed found
    needed=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' "$root/Cargo.toml")
    PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
    if ! found=$(rustc --version 2>/dev/null | cut -d' ' -f2); then
        say "Rust is missing; install $needed or later from https://rustup.rs"
        exit 1
    elif [ "$(printf '%s\n' "$needed" "$found" | sort -t. -k1,1n -k2,2n | head -n 1)" != "$needed" ]; then
        say "Rust $found is too old; $needed or later is needed: run 'rustup update stable'"
        exit 1
    fi
}

want_build_and_gpu() {
    check_rust
    case "$(uname -s)" in
    MINGW* | MSYS*) ;; # Rust's own set-up brings Visual C++.
    *) want g++ "a C++ compiler" command -v "${CXX:-c++}" ;;
    esac
    if is_linux; then
        want libvulkan1 "the Vulkan loader" has_library libvulkan.so.1
        want mesa-vulkan-drivers "a Vulkan driver; Mesa's can draw with no GPU" has_vulkan_driver
    fi
}

want_x11_libraries() {
    want libx11-xcb1 "X11's client library" has_library libX11-xcb.so.1
    want libxcursor1 "X11's cursor library" has_library libXcursor.so.1
    want libxi6 "X11's input library" has_library libXi.so.6
    want libxkbcommon-x11-0 "X11's keyboard library" has_library libxkbcommon-x11.so.0
}

# Lists the missing packages and installs them with apt-get, or exits with a message if that is not possible.
install_missing() {
    [ ${#missing[@]} -gt 0 ] || return 0
    local index as_root=(env)
    say "this machine lacks:"
    for index in "${!missing[@]}"; do
        echo "  ${reasons[index]} (Debian's ${missing[index]})" >&2
    done
    if [ "$(id -u)" != 0 ]; then
        as_root=(sudo env)
    fi
    if ! command -v apt-get >/dev/null || ! command -v "${as_root[0]}" >/dev/null; then
        say "install these with your system's package manager, and run this again"
        exit 1
    fi
    say "installing ${missing[*]}"
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends --no-remove \
        "${missing[@]}" >&2
}
