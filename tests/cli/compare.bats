#!/usr/bin/env bats
# trace-report and trace-compare.
# shellcheck disable=SC2016 # jq programs have variables of their own

load common

@test "the verdict comes first, in words, with the GPUs' names" {
    generate a --device 'Slow GPU' --slow all=50
    generate b --device 'Quick GPU'
    trace-compare a.json b.json >out
    head -n 3 out >top
    has top 'Slow GPU.*slower'
    has top 'Quick GPU'
    trace-compare b.json a.json >out
    head -n 3 out >top
    has top 'Quick GPU.*faster'
}

@test "a trace against itself is neither slower nor faster" {
    generate t
    trace-compare t.json t.json >out
    head -n 1 out >top
    has top B200
    lacks top 'slower|faster'
}

@test "the class that was slowed is named before the others" {
    generate a --model moe --slow attention=300
    generate b --model moe
    trace-compare a.json b.json >out
    [[ $(grep -Eow 'attention|moe_gemm|gemm|norm' out | sed -n 1p) == attention ]]
}

@test "the report says how much was excluded" {
    generate a --outside 3
    generate b
    trace-compare a.json b.json >out
    has out '[Oo]utside'
}

@test "warnings are in the report and leave the status 0" {
    generate_pair --markers profiler
    exits 0 trace-compare a.json b.json
    has out NO_PHASE_ANNOTATIONS
}

@test "--format ndjson gives records that trace-report turns into the same report" {
    generate_pair --model moe --prefill 1
    trace-compare --format ndjson a.json b.json >records
    trace-compare -f ndjson a.json b.json | cmp - records
    trace-compare a.json b.json >wanted
    trace-report records | diff wanted -
}

@test "it fails if a stage fails, and prints no verdict" {
    generate_pair
    head -c 9000 b.json >cut.json
    exits 2 trace-compare a.json cut.json
    has err '^trace-compare: cut\.json'
    lacks out 'slower|faster'
}

@test "it needs two files" {
    generate t
    exits 2 trace-compare t.json
    has err two
    exits 2 trace-compare t.json t.json t.json
    has err two
}

@test "a trace without GPU work gets no verdict" {
    generate a
    trace "$(host cpu_op aten::mm 1 5)" >b.json
    trace-compare a.json b.json >out 2>&1 || (($? <= 2))
    has out 'NO_GPU_WORK'
    lacks out 'is .*(slower|faster)|\bnan\b|\binf\b'
}

@test "trace-report renders the records of one trace" {
    trace-gen --device 'Only GPU' | trace-extract | kernel-classify | trace-report >out
    has out 'Only GPU'
}

@test "colour is for a terminal, and NO_COLOR turns it off" {
    generate_pair
    trace-compare a.json b.json >out
    lacks out $'\e'
    on_terminal 'trace-compare -q a.json b.json' >out
    has out $'\e\\[[0-9;]*m'
    NO_COLOR=1 on_terminal 'trace-compare -q a.json b.json' >out
    has out B200
    lacks out $'\e\\[[0-9;]*m'
}

@test "names from a trace cannot steer the terminal" {
    generate_pair --steps 1
    sed -i 's/AMD Instinct/\\u001b[2JAMD/; s/Cijk_Alik/\\u001b[2JCijk_Alik/' a.json
    trace-compare a.json b.json >out
    has out MI300X
    lacks out $'\e'
}

@test "the demo gives a verdict and says that its data is synthetic" {
    ln -s "$BUILT/bin" "$BUILT/tests" .
    "$ROOT/tests/demo" . >out
    has out 'data is synthetic'
    has out 'Synthetic MI300X.*slower'
}
