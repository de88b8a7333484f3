# Prints the bash completion from the tables of read_help.awk. It needs no other completion library.

function print_value_case(flag) {
    printf "    --%s%s) ", flag, letter[flag] != "" ? " | -" letter[flag] : ""
    if (has_tag(flag, "file")) {
        print "compopt -o default" (choices(flag) == "" ? "" : "; words='" choices(flag) "'") " ;;"
    } else if (has_tag(flag, "folder")) {
        print "compopt -o dirnames ;;"
    } else {
        print choices(flag) == "" ? ";;" : "words='" choices(flag) "' ;;"
    }
}

function print_verb_case(verb,    f) {
    printf "            %s) words='", verb
    for (f = 1; f <= flag_count; f++) {
        if (takes(verb, flags[f])) {
            printf " --%s%s", flags[f], letter[flags[f]] != "" ? " -" letter[flags[f]] : ""
        }
    }
    print "' ;;"
}

END {
    for (v = 1; v <= verb_count; v++) {
        all_verbs = all_verbs " " verbs[v]
    }
    print "# bash completion for animc"
    print "_animc() {"
    print "    local current=$2 previous=$3 verbs='" all_verbs " ' verb='' word words=''"
    print "    # bash parts --flag=value into three words."
    print "    if [[ $previous == = ]]; then"
    print "        previous=${COMP_WORDS[COMP_CWORD - 2]}"
    print "    fi"
    print "    for word in \"${COMP_WORDS[@]:1:COMP_CWORD-1}\"; do"
    print "        if [[ -z $verb && $verbs == *\" $word \"* ]]; then"
    print "            verb=$word"
    print "        fi"
    print "    done"
    print "    case $previous in"
    for (f = 1; f <= flag_count; f++) {
        if (value[flags[f]] != "") {
            print_value_case(flags[f])
        }
    }
    print "    *)"
    print "        if [[ $current == -* ]]; then"
    print "            case ${verb:-" verbs[1] "} in"
    for (v = 1; v <= verb_count; v++) {
        print_verb_case(verbs[v])
    }
    print "            esac"
    print "        elif ((COMP_CWORD == 1)); then"
    print "            compopt -o filenames"
    print "            mapfile -t COMPREPLY < <(compgen -W \"$verbs\" -- \"$current\"; compgen -f -- \"$current\")"
    print "            return"
    print "        else"
    print "            compopt -o default"
    print "        fi"
    print "        ;;"
    print "    esac"
    print "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\")"
    print "}"
    print "complete -F _animc animc"
}
