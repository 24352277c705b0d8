#!/bin/sh
# Adds halfshade to this user's application menu, and lets the file manager open shader files with it.
#
#   install.sh            installs
#   install.sh --remove   removes all that it installed, and none of the user's shaders, captures or history
#
# In a release archive, this copies the program to ~/.local/bin. In the repository, it uses the one on the PATH.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
data=${XDG_DATA_HOME:-$HOME/.local/share}
entry=$data/applications/halfshade.desktop
types=$data/mime/packages/halfshade.xml
icon=$data/icons/hicolor/256x256/apps/halfshade.png
copied_program=$HOME/.local/bin/halfshade

fail() {
    echo "halfshade: $*" >&2
    exit 1
}

# Prints a path as an argument of a desktop entry's Exec line: in quotes, and then escaped once more as a string.
quote_for_entry() {
    printf '"%s"' "$(printf '%s' "$1" | sed -e 's/["`$\\]/\\&/g' -e 's/\\/\\\\/g' -e 's/%/%%/g')"
}

install_files() {
    if [ -f "$here/halfshade" ]; then
        program=$copied_program
        [ "$here/halfshade" -ef "$program" ] || install -D -m 755 "$here/halfshade" "$program"
        install -D -m 644 "$here/halfshade.png" "$icon"
    else
        program=$(command -v halfshade) || fail "the program is not on the PATH; install it first"
        program=$(cd "$(dirname "$program")" && pwd)/halfshade
        install -D -m 644 "$here/../../assets/desktop/halfshade.png" "$icon"
    fi
    install -D -m 644 "$here/halfshade.xml" "$types"

    # The entry has the program's full path, because a desktop's PATH often lacks the user's own folders.
    mkdir -p "$(dirname "$entry")"
    while IFS= read -r line; do
        case $line in
        Exec=halfshade*) line=Exec=$(quote_for_entry "$program")${line#Exec=halfshade} ;;
        esac
        printf '%s\n' "$line"
    done <"$here/halfshade.desktop" >"$entry"
}

remove_files() {
    rm -f "$entry" "$types" "$icon"
    if [ -f "$here/halfshade" ]; then
        rm -f "$copied_program"
    fi
}

# update TOOL FOLDER: rebuilds one of the desktop's caches.
update() {
    if ! command -v "$1" >/dev/null; then
        echo "halfshade: $1 is missing, so the file manager may not know about shader files" >&2
    elif [ -d "$2" ]; then
        "$1" "$2"
    fi
}

case ${1:-} in
"")
    install_files
    outcome="is now in your application menu"
    ;;
--remove)
    remove_files
    outcome="has been removed from your application menu"
    ;;
*) fail "the only option is --remove" ;;
esac
update update-mime-database "$data/mime"
update update-desktop-database "$data/applications"
echo "halfshade $outcome"
