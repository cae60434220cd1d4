#!/usr/bin/env bats
# layer-align.
# shellcheck disable=SC2016 # jq programs have variables of their own

load common

pairs_twins() {
    align | finds_none 'mispaired($a; $b)' --slurpfile a a.truth --slurpfile b b.truth
}

@test "twins meet across vendors in graphs" {
    for model in dense moe ssm hybrid; do
        generate_pair --model "$model" --layers 8 --steps 2 --prefill 1
        pairs_twins
    done
}

@test "twins meet across vendors in eager traces" {
    for model in dense moe; do
        generate_pair --model "$model" --mode eager --ranks 2 --steps 2
        pairs_twins
    done
}

@test "twins meet from kernel names alone" {
    generate_pair --model moe --detail kernels --layers 6
    pairs_twins
}

@test "twins meet between an eager run and a fused graph" {
    generate a --mode eager --fusion none
    generate b --mode graph --fusion all
    pairs_twins
}

@test "a side stream's kernel meets its twin, although it falls elsewhere" {
    generate_pair --side-stream --layers 6
    pairs_twins
}

@test "a tenfold slowdown does not mislead the pairing" {
    generate a --vendor amd --model moe --slow norm=900 --slow attention=900
    generate b --model moe
    pairs_twins
}

@test "kernels that a fusion removed are one-sided" {
    generate a --fusion none --layers 3 --steps 1
    generate b --fusion all --layers 3 --steps 1
    align | gives '{"a_only":15}' 'pairs | map(select(.status != "match")) | tally(.status)'
}

@test "a pair holds whole kernels, their gap and ratio, and a confidence" {
    generate_pair --steps 1
    align >out
    finds_none 'matches | unless(.confidence > 0 and .confidence <= 1 and .a.name and .b.name)' out
    finds_none 'matches | unless((.a.own_us - .b.own_us) as $gap | .gap_us | near($gap))' out
    finds_none 'matches | unless(.ratio / (.a.own_us / .b.own_us) - 1 | fabs < 0.005)' out
    finds_none 'pairs | unless([., .a // .b | [.step, .phase, .pass, .layer, .role, .class]] | .[0] == .[1])' out
    finds_none 'pairs | unless(has("a") and has("b"))' out
}

@test "pairs replace the kernels, and align_summary follows them" {
    generate_pair
    align | gives '[0,1,"align_summary"]' \
        '[(kernels, of("align_summary") | length), (map(.type | select(. == "pair" or . == "align_summary")) | last)]'
}

@test "it classifies and splits kernels that lack the fields" {
    generate_pair --model moe
    trace-extract a.json b.json | kernel-classify | layer-split | layer-align | query 'pairs[]' -S >wanted
    align | query 'pairs[]' -S | cmp - wanted
}

@test "a class set with jq is kept" {
    generate_pair --steps 1
    trace-extract a.json b.json | kernel-classify | jq -c 'if .class == "rope" then .class = "mine" else . end' |
        layer-align | holds 'pairs | map(.class) | index("mine") and (index("rope") | not)'
}

@test "steps without a partner are excluded, not dropped" {
    generate a --vendor amd --steps 5
    generate b --steps 3
    align | gives "{\"unmatched_step\":$(($(wc -l <a.truth) * 2 / 5))}" \
        'pairs | map(select(.status == "excluded" and .a and .b == null)) | tally(.reason)'
}

@test "steps are matched by phase, not by number" {
    generate a --vendor amd --steps 4 --prefill 2
    generate b --steps 3 --prefill 1
    align | gives '[["decode","decode"],["prefill","prefill"]]' 'matches | map([.a.phase, .b.phase]) | unique'
}

@test "an unknown phase matches any" {
    generate a --vendor amd --markers profiler
    generate b --markers sglang
    align | gives '[[0,0],[1,1],[2,2]]' 'matches | map([.a.step, .b.step]) | unique'
}

@test "work outside the steps is excluded" {
    generate a --vendor amd --outside 7
    generate b
    align | gives '{"outside_step":7}' 'pairs | map(select(.status == "excluded")) | tally(.reason)'
}

@test "the extra layers of a deeper model are one-sided" {
    generate a --vendor amd --layers 6
    generate b --layers 4
    pairs_twins
    align | gives '["a_only"]' 'pairs | map(select(.layer >= 4) | .status) | unique'
}

@test "a whole graph pairs with piecewise graphs" {
    generate a --vendor amd --mode piecewise
    generate b --mode graph
    pairs_twins
}

@test "--phase, --step and --layer select" {
    generate_pair --steps 3 --prefill 1
    align --phase prefill | gives '["prefill"]' 'matches | map(.phase) | unique'
    align --phase decode | gives '["decode"]' 'matches | map(.phase) | unique'
    align --phase all | gives '["decode","prefill"]' 'matches | map(.phase) | unique'
    align --step 2 | gives '[2]' 'matches | map(.step) | unique'
    align --layer 1 | gives '[1]' 'matches | map(.layer) | unique'
}

@test "--gpu selects" {
    trace "$(gpu nvjet_a 1 1 '"device":0,"stream":7')" "$(gpu nvjet_b 2 1 '"device":1,"stream":7')" | tee a.json >b.json
    align --gpu 1 | gives '[["nvjet_b","nvjet_b"]]' 'matches | map([.a.name, .b.name])'
}

@test "one trace or three are trouble, and it says that it needs two" {
    generate t --steps 1
    trace-extract t.json >one
    exits 2 layer-align one
    has err 'two'
    exits 2 layer-align one one one
    has err 'two'
}

@test "two streams with one label, joined by cat, are two traces" {
    generate t --steps 1
    trace-extract t.json >one
    cat one one | layer-align | gives "{\"match\":$(wc -l <t.truth)}" 'pairs | tally(.status)'
}

@test "a stream of bare kernels aligns" {
    generate_pair
    trace-extract a.json b.json | jq -c 'select(.type == "kernel")' | layer-align |
        finds_none 'mispaired($a; $b)' --slurpfile a a.truth --slurpfile b b.truth
}

@test "kernels meet their twins when one side's attention has a name that says nothing" {
    generate a --markers none --detail kernels --layers 12 --steps 2
    trace-extract --as=a a.json | jq -c 'select(.type == "kernel")' >a
    kernel-classify a | jq -c 'select(.type == "kernel") | .trace = "b" |
        if .class == "attention" then .name = "custom_1" | .short = "custom_1" else . end | del(.class, .ops)' >b
    layer-align a b | finds_none 'of("pair") | map(select(.a.id != .b.id) | [.a.id, .b.id])'
}
