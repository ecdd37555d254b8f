# Called as `run INPUT ANSWER FEEDBACK/ [SCORING]`. SCORING says what an accepted output earns:
#   (nothing)  no score, and less than full credit is a wrong answer
#   unscored   no score
#   score=P    P points
#   worth=P    the share of P points that the program awards
input=$1 answer=$2 feedback=${3%/} scoring=$4
output=$feedback/output.tmp message=$feedback/judgemessage.txt
kind=fraction credit=1

finish() {
    [ -e "$output" ] && rm -f "$output"
    exit "$1"
}

fail() {
    echo "$1" >>"$message"
    finish 1
}

# Runs a program under the ICPC protocol, and returns if it accepts.
icpc() {
    "$1" "$input" "$answer" "$feedback/"
    status=$? kind=fraction credit=1
    if [ -e "$feedback/score_multiplier.txt" ]; then
        credit=$(cat "$feedback/score_multiplier.txt")
        rm -f "$feedback/score_multiplier.txt"
        [ -e "$feedback/score.txt" ] && [ "$status" -eq 42 ] && fail "the $1 wrote two scores"
    fi
    if [ -e "$feedback/score.txt" ]; then
        kind=points credit=$(cat "$feedback/score.txt")
        rm -f "$feedback/score.txt"
    fi
    [ "$status" -eq 42 ] || finish "$status"
}

# Runs a program under testlib's protocol, and returns if it accepts.
# `unit` says what its points are: a fraction, a percent or points.
testlib() {
    "$1" "$input" "$output" "$answer" 2>"$message"
    status=$? kind=fraction credit=1
    case $status in
    0) ;;
    1 | 2 | 4 | 8) finish 43 ;;
    7) kind=$unit credit=$(awk '{ for (i = 1; i <= NF; i++) if ($i != "points") { print $i; exit } }' "$message") ;;
    *) fail "the $1 ended with exit code $status" ;;
    esac
}

accept() {
    [ -e "$feedback/nextpass.in" ] && finish 42
    case $kind:$credit:$scoring in
    fraction:1: | fraction:1:unscored) finish 42 ;;
    esac
    CREDIT=$credit SCORE=$feedback/score.txt LC_ALL=C awk -v kind="$kind" -v scoring="$scoring" 'BEGIN {
        if (ENVIRON["CREDIT"] !~ /^[ \t\r\n]*[+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?[ \t\r\n]*$/) exit 1
        credit = ENVIRON["CREDIT"] + 0
        if (kind == "percent") { kind = "fraction"; credit /= 100 }
        points = scoring == "" ? 100 : substr(scoring, 7) + 0
        earned = sprintf("%.6f", kind == "fraction" ? credit * points : credit) + 0
        if (kind == "fraction" && credit > 1) exit 1
        if (scoring == "unscored") exit 42
        if (scoring ~ /^score=/) earned = points
        if (earned > points) exit 1
        if (scoring == "") exit (earned < points ? 43 : 42)
        printf("%.6f\n", earned) > ENVIRON["SCORE"]
        exit 42
    }'
    status=$?
    [ "$status" -eq 42 ] || [ "$status" -eq 43 ] || fail "the score $credit is not a share of the test's points"
    finish "$status"
}
