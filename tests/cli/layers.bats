#!/usr/bin/env bats
# layer-split.
# shellcheck disable=SC2016 # jq programs have variables of their own

load common

split_up() {
    trace-extract "$1" | kernel-classify | layer-split
}

# agrees FIELDS JUDGED OPTION...: both vendors' traces have the true fields on the kernels that are judged.
agrees() {
    local side
    generate_pair "${@:3}"
    for side in a b; do
        split_up "$side.json" | finds_none "against(\$t; $2; $1)" --slurpfile t "$side.truth"
    done
}

@test "layers come from modules in eager traces" {
    for model in dense moe ssm hybrid; do
        agrees .layer true --model "$model" --mode eager --layers 8 --steps 2
    done
}

@test "layers come from names alone in graphs" {
    for model in dense moe ssm hybrid; do
        agrees .layer true --model "$model" --layers 8 --steps 2
    done
}

@test "layers are found in prefill and mixed steps of piecewise graphs" {
    agrees .layer true --mode piecewise --prefill 1 --mixed 1 --fusion none
}

@test "a collective belongs to the layer whose output it sums" {
    agrees .layer true --ranks 2
    agrees .layer true --ranks 2 --model ssm
}

@test "a kernel on a side stream does not disturb the layers" {
    agrees .layer '.side | not' --side-stream --model moe --layers 6
}

@test "a model of two layers has two" {
    agrees .layer true --layers 2
}

@test "roles of a dense model" {
    agrees .role .role --model dense --steps 2 --prefill 1
}

@test "roles of a mixture of experts" {
    agrees .role .role --model moe --steps 1
}

@test "roles of state-space and hybrid models" {
    agrees .role .role --model ssm --steps 1
    agrees .role .role --model hybrid --layers 8 --steps 1
}

@test "roles are the same with modules" {
    agrees .role .role --mode eager --steps 1
}

@test "a kernel without a named role has its class and an ordinal" {
    generate t --ranks 2
    split_up t.json | finds_none 'kernels | map(select(.class == "comm")) | unless(.role | test("^comm_[0-9]+$"))'
}

@test "a step with one run through the layers has one pass" {
    generate t
    split_up t.json | gives '[0]' 'kernels | map(select(.layer) | .pass) | unique'
}

@test "steps are inferred where the trace marks none" {
    for detail in launches kernels; do
        agrees '.step, .layer' .role --markers none --steps 5 --detail "$detail"
        split_up a.json | gives '[0,1,2,3,4]' 'of("step") | map(.step)'
    done
}

@test "LAYER_DETECTION_FAILED needs over 100 kernels and no layer" {
    named custom_{1..101} | kernel-classify | layer-split |
        gives 1 'of("warning") | map(select(.code == "LAYER_DETECTION_FAILED" and .suggestion)) | length'
    named custom_{1..100} | kernel-classify | layer-split | gives null 'codes | index("LAYER_DETECTION_FAILED")'
}

@test "splitting twice changes nothing" {
    generate t --markers none
    split_up t.json >once
    layer-split once | cmp - once
}
