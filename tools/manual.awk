# Fills in the man page's template with the options of `find`, and with `manual`, the folder of the
# installed manual. See tables.awk.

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

$0 == "@OPTIONS@" {
    count = read_table("find_options", options)
    for (row = 1; row <= count; row++)
        print_option(options[row, NAME], options[row, LETTER], options[row, ARGUMENT], options[row, HELP])
    next
}

$0 == "@MANUAL@" {
    print "\\&" escaped(manual)
    next
}

{
    print
}
