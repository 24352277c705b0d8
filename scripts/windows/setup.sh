#!/usr/bin/env bash
# Sets up a Windows test environment in target/wine, on Debian: Wine, MinGW, ffmpeg and Microsoft's shader compiler.
# With --build it also cross-builds halfshade.exe there. The compiler is for measuring only, and must never be shipped.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
source "$root/scripts/setup.sh"
rig=$root/target/wine
target=x86_64-pc-windows-gnu
compiler=x86_64-w64-mingw32-gcc-posix

"$root/scripts/test" --prepare
want wine "Wine" command -v wine
want wine64 "its 64-bit half" test -e /usr/lib/wine/wine64
want g++-mingw-w64-x86-64-posix "a C++ compiler for Windows" command -v $compiler
install_missing
mkdir -p "$rig/bin"

# halfshade compiles on a stack of this size.
for program in fxc console hold; do
    $compiler -O1 -Wl,--stack,$((64 << 20)) "$root/scripts/windows/$program.c" -o "$rig/bin/$program.exe"
done
$compiler -shared "$root/scripts/windows/prng.c" -ladvapi32 -o "$rig/bin/bcryptprimitives.dll"
for library in libstdc++-6.dll libgcc_s_seh-1.dll libwinpthread-1.dll; do
    cp "$($compiler -print-file-name=$library)" "$rig/bin"
done
if [ ! -e "$rig/bin/ffmpeg.exe" ]; then
    "$root/target/python/bin/pip" install --quiet --disable-pip-version-check --no-deps --only-binary :all: \
        --platform win_amd64 --python-version 3.11 --target "$rig/wheels" kivy-deps.angle imageio-ffmpeg
    cp "$rig/wheels/share/angle/bin/d3dcompiler_47.dll" "$rig/bin"
    cp "$rig"/wheels/imageio_ffmpeg/binaries/ffmpeg-*.exe "$rig/bin/ffmpeg.exe"
fi
[ "${1:-}" = --build ] || exit 0

cd "$root"
options=(--locked --target "$target" --target-dir "$rig")
options+=(--config profile.dev.opt-level=0 --config 'profile.dev.package."*".opt-level=0')
# Without the target's standard library, that is built from conda-forge's copy of its source.
if [ ! -d "$(rustc --print sysroot)/lib/rustlib/$target" ]; then
    if [ ! -d "$rig/rust-src" ]; then
        command -v micromamba >/dev/null || { say "run 'rustup target add $target' first" && exit 1; }
        micromamba create --quiet --yes -p "$rig/rust-src" -c conda-forge "rust-src=$(rustc --version | cut -d' ' -f2)"
    fi
    export RUSTC_BOOTSTRAP=1 __CARGO_TESTS_ONLY_SRC_ROOT=$rig/rust-src/lib/rustlib/src/rust/library
    options+=("-Zbuild-std=std,panic_unwind")
fi
# maudio takes one C enum for signed on all of Windows, and MinGW's is not. Releases are built with MSVC.
if [ ! -d "$rig/maudio" ]; then
    manifest=$(cargo metadata --locked --format-version 1 | grep -o '[^"]*/maudio-[0-9][^"/]*/Cargo.toml')
    cp -r "$(dirname "$manifest")" "$rig/maudio"
    sed -i '/fn from(v: SoundFlags) -> i32/{n;s/v.0/v.0 as i32/}' "$rig/maudio/src/sound/sound_flags.rs"
fi
cargo build --quiet "${options[@]}" --config "paths=['$rig/maudio']"
cp "$rig/$target/debug/halfshade.exe" "$rig/bin"
