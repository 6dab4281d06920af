#!/usr/bin/env bash
# Completion, in real shells at a terminal.
# shellcheck source=common.bash
. "$(dirname "$0")/common.bash"
scripts=$(dirname "$VOXPEAK")/completion

# Each line has what is typed before Tab, and what it becomes.
cases() {
    cat <<'CASES'
fi|find
--v|--version
find sp|find spots.tif
find spots.tif --promi|find spots.tif --prominence
find --ties me|find --ties merge
find --ties=ce|find --ties=center
find --format na|find --format napari
find --blank no|find --blank none
find --mask nu|find --mask nuclei 1.tif
find --mask=sp|find --mask=spots.tif
find --sample dapi=sp|find --sample dapi=spots.tif
find -o sp|find -o spots.tif
find --radius sp|find --radius sp
find --minima sp|find --minima spots.tif
find -- --promi|find -- --promi
info --data|info --dataset
info --promi|info --promi
demo fo|demo folder
CASES
    # Every option that --help has, less its last letter where only that one starts so.
    local options option
    options=$("$VOXPEAK" --help | sed -n 's/^  \(-., \)\{0,1\}\(--[a-z-]*\).*/\2/p')
    [[ $options == *--radius* ]]
    for option in $options; do
        [ "$(grep -c -- "^${option%?}" <<<"$options")" -gt 1 ] || echo "find ${option%?}|find $option"
    done
}

# completes SETUP SHELL...
completes() {
    [ -d "$scripts" ] || skip "the completions were not built beside the command"
    [ "$(command -v "$2" python3 | wc -l)" -eq 2 ] || skip "$2 or python3 is not installed"
    touch spots.tif 'nuclei 1.tif'
    mkdir folder
    cases >lines
    # Only zsh puts a sign after an option that takes a value, and only bash a slash after a folder.
    cut -d '|' -f 1 lines | python3 "$source/tests/cli/press_tab.py" "$@" | sed 's,[=/]$,,' >got
    cut -d '|' -f 2 lines | diff - got
}

test_bash_completes_commands_options_and_values() {
    INPUTRC=/dev/null completes ". '$scripts/voxpeak'" bash --norc
}

test_zsh_completes_commands_options_and_values() {
    completes "fpath+=('$scripts'); autoload compinit; compinit -u -D" zsh -f
}

run_tests
