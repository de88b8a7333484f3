# Prints the zsh completion from the tables of read_help.awk.

# Fit for a field of an _arguments spec, between single quotes.
function field(text,    result, i, c) {
    for (i = 1; i <= length(text); i++) {
        c = substr(text, i, 1)
        result = result (index("[]:\\", c) ? "\\" c : c == "'" ? "'\\''" : c)
    }
    return result
}

function print_specs(flag,    how, repeats, rest) {
    how = choices(flag) == "" ? " " : "(" choices(flag) ")"
    if (has_tag(flag, "file")) {
        how = choices(flag) == "" ? "_files" : "{compadd " choices(flag) "; _files}"
    } else if (has_tag(flag, "folder")) {
        how = "_path_files -/"
    }
    repeats = has_tag(flag, "repeatable") ? "*" : ""
    rest = "[" field(help_without_tags(flag)) "]" (value[flag] != "" ? ":" field(value[flag]) ":" how : "")
    print "        '" repeats "--" flag (value[flag] != "" ? "=" : "") rest "'"
    if (letter[flag] != "") {
        print "        '" repeats "-" letter[flag] (value[flag] != "" ? "+" : "") rest "'"
    }
}

END {
    print "#compdef animc\n\nlocal -a verbs specs\nverbs=("
    for (v = 1; v <= verb_count; v++) {
        print "    '" verbs[v] ":" field(summary[verbs[v]]) "'"
        any_verb = any_verb (v > 1 ? "|" : "") verbs[v]
    }
    print ")\n\ncase ${${words[2,CURRENT-1]}[(r)(" any_verb ")]:-" verbs[1] "} in"
    for (v = 1; v <= verb_count; v++) {
        print verbs[v] ")\n    specs=("
        for (f = 1; f <= flag_count; f++) {
            if (takes(verbs[v], flags[f])) {
                print_specs(flags[f])
            }
        }
        print "    )\n    ;;"
    }
    print "esac\n"
    print "_arguments -S $specs '1: :{_describe verb verbs; _files}' '*:file:_files'"
}
