# Reads the help of each verb, after a line `Verb: NAME`, into tables that the END of another script prints:
#   verbs[1..verb_count], with usage, summary, notes and examples by verb
#   flags[1..flag_count], with letter, value, help, group and flag_verbs (" render check ") by flag
#   groups[1..group_count], the titles of the sections of flags

function trim(text) {
    gsub(/^ +| +$/, "", text)
    return text
}

function takes(verb, flag) {
    return index(flag_verbs[flag], " " verb " ") > 0
}

# A flag's help ends in tags, as in "[folder] [repeatable]" or "[one of: text, json]".
function has_tag(flag, tag) {
    return index(help[flag], "[" tag "]") > 0
}

function help_without_tags(flag,    text) {
    text = help[flag]
    sub(/ \[(one of: .*|file|folder|repeatable)\].*/, "", text)
    return text
}

# The words that a flag takes, with spaces between them, or nothing.
function choices(flag,    words) {
    words = help[flag]
    if (!sub(/.*\[one of: /, "", words)) {
        return ""
    }
    sub(/\].*/, "", words)
    gsub(/,/, "", words)
    return words
}

function read_group(title) {
    if (!(title in is_group)) {
        is_group[title] = 1
        groups[++group_count] = title
    }
    current_group = title
}

function read_flag(line,    parts, flag) {
    split(substr(line, 9, 20), parts, " ")
    flag = current_flag = parts[1]
    if (!(flag in flag_verbs)) {
        flags[++flag_count] = flag
        flag_verbs[flag] = " "
    }
    flag_verbs[flag] = flag_verbs[flag] verb " "
    letter[flag] = trim(substr(line, 4, 1))
    value[flag] = parts[2]
    help[flag] = trim(substr(line, 29))
    group[flag] = current_group
}

/^Verb: / { verb = verbs[++verb_count] = $2; section = "About:"; next }
/^(Usage|Examples):$/ { section = $0; next }
/^[A-Z].* flags:$/ { read_group(substr($0, 1, length($0) - 1)); section = "Flags:"; next }
/^Exit status: / { exit_status = substr($0, 14); next }

section == "About:" && NF { about = $0 }
section == "Usage:" && NF {
    usage[verb] = trim(substr($0, 9, 31))
    summary[verb] = trim(substr($0, 40))
    section = "Notes:"
    next
}
section == "Notes:" && NF { notes[verb] = notes[verb] $0 "\n" }
section == "Flags:" && /^       / { help[current_flag] = help[current_flag] " " trim($0); next }
section == "Flags:" && NF { read_flag($0) }
section == "Examples:" && NF { examples[verb] = examples[verb] substr($0, 3) "\n" }
