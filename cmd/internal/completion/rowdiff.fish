# Completion for rowdiff in fish. Load it with: rowdiff completion fish | source
function __rowdiff_complete
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    set -l program (string replace -r '^~/' "$HOME/" -- $words[1])
    set -e words[1]
    set -l answer ($program __complete $words "$current" 2>/dev/null)
    set -l flag (string match -r -- '^-[^=]*=' "$current")
    set -l value (string replace -r -- '^-[^=]*=' '' "$current")
    set -l found $answer[2..-1]
    switch "$answer[1]"
        case files
            set -a found (__fish_complete_path "$value")
        case folders
            set -a found (__fish_complete_directories "$value")
    end
    for word in $found
        printf '%s%s\n' "$flag" $word
    end
end
complete -c rowdiff -e
complete -c rowdiff -f -a '(__rowdiff_complete)'
