# Fills in a shell's template with the commands and their options. See ../tables.awk.

BEGIN {
    QUOTE = "'"
}

# The words that an option takes, as "auto none" for V|auto|none. Capitals stand for values.
function choices(row,    count, words, i, result) {
    count = split(options[row, ARGUMENT], words, "|")
    for (i = 1; i <= count; i++)
        if (words[i] !~ /[A-Z]/)
            result = result (result == "" ? "" : " ") words[i]
    return result
}

function takes_file(row) {
    return options[row, ARGUMENT] ~ /FILE|OUT/
}

function bash_names(row, separator) {
    return "--" options[row, NAME] (options[row, LETTER] != "" ? separator "-" options[row, LETTER] : "")
}

function print_bash_value(row) {
    if (options[row, ARGUMENT] != "")
        print "    " bash_names(row, " | ") ") " \
            (takes_file(row) ? "words= ;;" : "words=" QUOTE choices(row) QUOTE " files= ;;")
}

# Within single quotes, and with a backslash before each of the characters `special`.
function zsh_text(text, special,    at, character, result) {
    for (at = 1; at <= length(text); at++) {
        character = substr(text, at, 1)
        if (character == QUOTE)
            character = QUOTE "\\" QUOTE QUOTE
        else if (index(special "\\", character))
            character = "\\" character
        result = result character
    }
    return result
}

# As _arguments takes it. The star lets an option come again.
function print_zsh_option(row,    help, value, action) {
    split(options[row, HELP], help, "\n")
    action = choices(row) != "" ? "(" choices(row) ")" : " "
    if (takes_file(row))
        action = options[row, ARGUMENT] ~ /=FILE/ ? "{compset -P \"*=\" && _files}" : "_files"
    if (options[row, ARGUMENT] != "")
        value = ":" zsh_text(options[row, ARGUMENT], ":") ":" action
    help[1] = "[" zsh_text(help[1], "[]") "]" value QUOTE
    print "        " QUOTE "*--" options[row, NAME] (value != "" ? "=" : "") help[1]
    if (options[row, LETTER] != "")
        print "        " QUOTE "*-" options[row, LETTER] (value != "" ? "+" : "") help[1]
}

function print_option(marker, row) {
    if (marker ~ /^@BASH_.*_OPTIONS@$/)
        print "        " bash_names(row, " ")
    else if (marker == "@BASH_VALUES@")
        print_bash_value(row)
    else
        print_zsh_option(row)
}

FNR == 1 {
    option_count = read_table("find_options", options)
    # Those of info are among those of find, whose table explains them.
    for (row = read_table("command_option options", info_options); row > 0; row--)
        is_for_info[info_options[row, NAME]] = 1
    for (row = read_table(" commands", commands); row > 0; row--)
        command_names = commands[row, NAME] " " command_names
}

/^@[A-Z_]+@$/ {
    for (row = 1; row <= option_count; row++)
        if (!/INFO/ || options[row, NAME] in is_for_info)
            print_option($0, row)
    next
}

{
    sub(/@COMMANDS@ /, command_names)
    print
}
