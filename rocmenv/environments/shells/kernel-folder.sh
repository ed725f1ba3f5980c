# shellcheck shell=sh disable=SC2231
# Makes a folder of links to a library's kernel files in which sound files stand for the faulty ones, and prints it.
# It prints nothing if no faulty file is installed.
# Arguments: PARENT PREFIX FOLDERS FAULTY NAME=SOUND..., where all but the first two are as in kernel-folders.json.
parent=${1:-${XDG_CACHE_HOME:-$HOME/.cache}/rocmenv/kernels} prefix=$2 patterns=$3 faulty=$4 packaged=
shift 4
set -f
for pattern in $patterns; do
    set +f
    for file in "$prefix"/$pattern/*"$faulty"; do
        [ ! -e "$file" ] || packaged=${file%/*}
    done
done
[ -n "$packaged" ] || exit 0
# Other files get another folder, so one that a program is using never changes.
key=$(printf '%s\n' "$@" "$packaged"/* | cksum)
folder=$parent/${key%% *}
if [ ! -d "$folder" ]; then
    draft=$folder.$$
    umask 022
    mkdir -p "$draft" && ln -sf "$packaged"/* "$draft" && rm "$draft"/*"$faulty" || exit
    for file in "$packaged"/*"$faulty"; do
        stem=${file%"$faulty"}
        for link; do
            [ -e "$stem${link#*=}" ] && ln -sf "$stem${link#*=}" "$draft/${stem##*/}${link%%=*}" || exit
        done
    done
    mv -T "$draft" "$folder" 2>/dev/null || rm -r "$draft"
fi
[ -d "$folder" ] && printf '%s\n' "$folder"
