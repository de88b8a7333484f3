# Prints the man page from the tables of read_help.awk.

function roff(text,    result, i, c) {
    result = "\\&"
    for (i = 1; i <= length(text); i++) {
        c = substr(text, i, 1)
        result = result (c == "\\" ? "\\e" : c == "-" ? "\\-" : c == "'" ? "\\(aq" : c == "`" ? "" : c)
    }
    return result
}

# Indented lines are the rows of a table, with their second column at the same place as the flags' help.
function print_notes(text,    lines, count, i) {
    count = split(text, lines, "\n")
    for (i = 1; i < count; i++) {
        if (lines[i] ~ /^  /) {
            print ".TP\n.B " roff(trim(substr(lines[i], 1, 28))) "\n" roff(substr(lines[i], 29))
        } else {
            print ".PP\n" roff(lines[i])
        }
    }
}

function print_flag(flag,    names) {
    print ".TP"
    printf "%s", letter[flag] != "" ? "\\fB\\-" letter[flag] "\\fR, " : ""
    print "\\fB" roff("--" flag) "\\fR" (value[flag] != "" ? " \\fI" roff(value[flag]) "\\fR" : "")
    print roff(help[flag])
    if (split(flag_verbs[flag], names, " ") < verb_count) {
        print ".br\nFor: " roff(trim(flag_verbs[flag]))
    }
}

END {
    print ".TH ANIMC 1 \"\" \"" version "\" \"User Commands\"\n.nh\n.ad l"
    print ".SH NAME\nanimc \\- compile scenes and frames into animations\n.SH SYNOPSIS\n.nf"
    for (v = 1; v <= verb_count; v++) {
        print "\\fBanimc\\fR " roff(usage[verbs[v]])
    }
    print ".fi\n.SH DESCRIPTION\n" roff(about)
    print "Results go to standard output, and everything else to standard error."
    print "Each output file appears whole or not at all. The order of flags never matters.\n.SH VERBS"
    for (v = 1; v <= verb_count; v++) {
        print ".SS " verbs[v] "\n" roff(toupper(substr(summary[verbs[v]], 1, 1)) substr(summary[verbs[v]], 2)) "."
        print_notes(notes[verbs[v]])
    }
    print ".SH OPTIONS"
    for (g = 1; g <= group_count; g++) {
        print ".SS " roff(groups[g])
        for (f = 1; f <= flag_count; f++) {
            if (group[flags[f]] == groups[g]) {
                print_flag(flags[f])
            }
        }
    }
    print ".SH \"EXIT STATUS\"\n" roff(exit_status)
    print ".SH ENVIRONMENT\n.TP\n.B NO_COLOR\nturns off colour in messages\n.SH EXAMPLES\n.nf"
    for (v = 1; v <= verb_count; v++) {
        printf "%s", roff(examples[verbs[v]])
    }
    print ".fi\n.SH \"SEE ALSO\"\nThe tutorial, the language and its reference are in\n.I share/doc/animc/docs"
    print "below the prefix where animc is installed."
}
