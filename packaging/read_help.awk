# Reads the help of each verb, after a line `Verb: NAME`, into tables that the END of another script prints:
#   verbs[1..verb_count], with usage, summary, notes and examples by verb
#   flags[1..flag_count], with letter, value, help and takers (" render check ") by flag

function trim(text) {
    gsub(/^ +| +$/, "", text)
    return text
}

function takes(verb, flag) {
    return index(takers[flag], " " verb " ") > 0
}

# What completes a flag's value: "FILE", "DIR", the words that its help lists, or nothing.
function choices(flag,    words) {
    if (value[flag] == "FILE" || value[flag] == "OUTPUT") {
        return "FILE"
    }
    if (value[flag] == "DIR") {
        return "DIR"
    }
    if (value[flag] ~ /^(FORMAT|NAME|STYLE|KIND)$/ && match(help[flag], /([a-z0-9-]+,? )+or [a-z0-9-]+/)) {
        words = substr(help[flag], RSTART, RLENGTH)
        gsub(/,? or |, /, " ", words)
        return words
    }
    return ""
}

function read_flag(line,    parts, flag) {
    split(substr(line, 9, 20), parts, " ")
    flag = parts[1]
    if (!(flag in takers)) {
        flags[++flag_count] = flag
        letter[flag] = trim(substr(line, 4, 1))
        value[flag] = parts[2]
        help[flag] = trim(substr(line, 29))
        takers[flag] = " "
    }
    takers[flag] = takers[flag] verb " "
}

/^Verb: / { verb = verbs[++verb_count] = $2; section = "About:"; next }
/^(Usage|Flags|Examples):$/ { section = $0; next }
/^Exit status: / { exit_status = substr($0, 14); next }

section == "About:" && NF { about = $0 }
section == "Usage:" && NF {
    usage[verb] = trim(substr($0, 9, 31))
    summary[verb] = trim(substr($0, 40))
    section = "Notes:"
    next
}
section == "Notes:" && NF { notes[verb] = notes[verb] $0 "\n" }
section == "Flags:" && NF { read_flag($0) }
section == "Examples:" && NF { examples[verb] = examples[verb] substr($0, 3) "\n" }
