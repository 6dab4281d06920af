# Makes one program of the fragments in the pages, in the languages that match `languages`.
# A paragraph of code that defines something goes at file scope, and the rest into a function.
BEGIN { print "#include \"manual.h\"" }

/^```/ {
    if (inside)
        printf "void fragment_%d(void)\n{\n%s}\n", ++count, statements
    inside = !inside && substr($0, 4) ~ "^(" languages ")$"
    statements = ""
    starts = 1
    next
}

!inside { next }

/^$/ { starts = 1; next }

{
    if (starts && /^[^ ]/)
        defines = /^(\/\*|#|typedef|template|__global__|__constant__)/
    starts = 0
    place = continued ? "" : "#line " FNR " \"" FILENAME "\"\n"
    continued = /\\$/
    if (defines)
        print place $0
    else
        statements = statements place $0 "\n"
}

END { if (count == 0) print "#error the pages have no such fragments" }
