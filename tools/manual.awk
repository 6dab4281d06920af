# Usage: cc -E -P settings.c | awk -f manual.awk - voxpeak.1.in
#
# Puts the options of `find` in the place of the template's line @OPTIONS@. They are read from the
# preprocessed source of their table, since a cross build cannot run the command to ask it.

# Keeps what each row's fields have within quotes. Commas at a greater depth are not the row's.
function read_table(source,    at, character, quote, depth, field) {
    for (at = 1; at <= length(source) && depth >= 0; at++) {
        character = substr(source, at, 1)
        if (quote != "" && character == quote) {
            quote = ""
        } else if (quote != "") {
            if (character == "\\" && (character = substr(source, ++at, 1)) == "n")
                character = "\n"
            table[rows, field] = table[rows, field] character
        } else if (character == "\"" || character == "'") {
            quote = character
        } else if (index("{([", character) && depth++ == 0) {
            rows++
            field = 1
        } else if (index("})]", character)) {
            depth--
        } else if (character == "," && depth == 1) {
            field++
        }
    }
}

function escaped(text,    at, character, result) {
    for (at = 1; at <= length(text); at++) {
        character = substr(text, at, 1)
        result = result (character == "\\" ? "\\e" : character == "-" ? "\\-" : character)
    }
    return result
}

function print_option(name, letter, argument, help,    lines, count, i) {
    print ".TP"
    printf "%s", letter != "" ? "\\fB\\-" letter "\\fR, " : ""
    print "\\fB\\-\\-" escaped(name) "\\fR" (argument != "" ? " \\fI" escaped(argument) "\\fR" : "")
    count = split(help, lines, "\n")
    lines[1] = toupper(substr(lines[1], 1, 1)) substr(lines[1], 2) "."
    for (i = 1; i <= count; i++)
        print "\\&" escaped(lines[i])
}

FILENAME !~ /\.in$/ {
    if (source != "" || sub(/.*find_options\[\] *= *[{]/, " "))
        source = source $0 " "
    next
}

$0 != "@OPTIONS@" {
    print
    next
}

{
    read_table(source)
    if (table[1, 1] == "") {
        print "manual.awk: the table find_options was not found" >"/dev/stderr"
        exit 1
    }
    for (row = 1; table[row, 1] != ""; row++)
        print_option(table[row, 1], table[row, 2], table[row, 3], table[row, 6])
}
