#!/usr/bin/env bats
# Reading on several threads. These tests also run under ThreadSanitizer.

load common

write_pair() {
    generate_pair --mode eager --layers 8 --steps 4 --frames 20
}

@test "two files read at once give what each gives alone" {
    write_pair
    { trace-extract a.json && trace-extract b.json; } >wanted
    trace-extract a.json b.json | cmp - wanted
}

@test "a file that is read ahead gives what a pipe gives" {
    write_pair
    trace-extract <a.json >wanted
    trace-extract --as stdin a.json | sed 's/"source":"a.json"/"source":"-"/' | cmp - wanted
}

@test "both readers move one progress bar" {
    write_pair
    on_terminal 'trace-compare a.json b.json' >out
    has out 'trace-compare: \[[#.]+\]'
    has out 'per decode step'
}

@test "when the first file fails, the second is not waited for" {
    mkfifo endless
    exec 9<>endless
    exits 2 timeout 20 trace-extract absent.json endless
    has err 'absent.json: cannot open'
}
