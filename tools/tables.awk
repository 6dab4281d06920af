# Reads the command's tables from its preprocessed source, for the scripts that write the man page
# and the completions. They cannot ask the command itself, since a cross build cannot run it.
#
# Usage: cc -E -P SOURCE... | awk -f tables.awk -f SCRIPT - TEMPLATE.in

BEGIN {
    # The members of a command_option, by their order.
    NAME = 1
    LETTER = 2
    ARGUMENT = 3
    HELP = 6
}

# Fills table[row, field] with what each field of an array has within quotes, and returns the
# number of rows that have a name. Commas at a greater depth are not the row's.
function read_table(declaration, table,    source, at, character, quote, depth, row, field) {
    if (!match(sources, declaration "\\[\\] *= *[{]")) {
        print "tables.awk: the table \"" declaration "\" was not found" >"/dev/stderr"
        exit 1
    }
    source = substr(sources, RSTART + RLENGTH)
    for (at = 1; at <= length(source) && depth >= 0; at++) {
        character = substr(source, at, 1)
        if (quote != "" && character == quote) {
            quote = ""
        } else if (quote != "") {
            if (character == "\\" && (character = substr(source, ++at, 1)) == "n")
                character = "\n"
            table[row, field] = table[row, field] character
        } else if (character == "\"" || character == "'") {
            quote = character
        } else if (index("{([", character) && depth++ == 0) {
            row++
            field = 1
        } else if (index("})]", character)) {
            depth--
        } else if (character == "," && depth == 1) {
            field++
        }
    }
    return table[row, NAME] != "" ? row : row - 1
}

# Only the lines from the start of an array to the end of its statement are kept.
FILENAME !~ /\.in$/ {
    if (is_in_array || /\[\] *= *[{]/) {
        sources = sources $0 " "
        is_in_array = !/[}];/
    }
    next
}
