#!/usr/bin/env bats
# trace-extract: steps and phases.
# shellcheck disable=SC2016 # jq programs have variables of their own

load common

# marked NAME...: the steps of a trace with one launch under each marker.
marked() {
    local events=() at=0 name
    for name; do
        at=$((at + 100))
        events+=("$(host user_annotation "$name" "$at" 50)" "$(launched k $((at + 1)) $((at + 60)))")
    done
    trace "${events[@]}" | trace-extract
}

@test "every style of marker places every kernel in its step" {
    for style in profiler vllm-old vllm vllm-detailed vllm-patched sglang atom nested; do
        generate t --markers "$style" --steps 3 --prefill 1 --layers 2
        trace-extract t.json | finds_none 'against($t; .step)' --slurpfile t t.truth
    done
}

@test "vLLM's markers give the phase, requests and tokens" {
    for style in vllm vllm-detailed vllm-patched nested; do
        trace-gen --markers "$style" --steps 3 --prefill 1 --mixed 1 --batch 8 --tokens 100 | trace-extract |
            gives '[[0,"prefill",1,100],[1,"mixed",9,108],[2,"decode",8,8]]' \
                'of("step") | map([.step, .phase, .requests, .tokens])'
    done
}

@test "SGLang's markers give the same, except the tokens of a decode step, which they do not state" {
    trace-gen --markers sglang --steps 3 --prefill 1 --mixed 1 --batch 8 --tokens 100 | trace-extract |
        gives '[["prefill",1,100],["mixed",9,108],["decode",8,null]]' 'of("step") | map([.phase, .requests, .tokens])'
}

@test "kernels have the phase of their step" {
    generate t --steps 3 --prefill 1 --mixed 1
    trace-extract t.json | finds_none 'against($t; .phase)' --slurpfile t t.truth
}

@test "old vLLM markers count requests, not tokens" {
    marked execute_new_2_cached_0 execute_new_0_cached_5 |
        gives '[["prefill",2],["decode",5],null]' 'of("step") | map([.phase, .requests]) + [.[0].tokens]'
}

@test "ATOM's real batch counts, not the padded one" {
    marked 'prefill[bs=2 tok=14721 ctx=9]' 'decode[bs=117/128 tok=117]' |
        gives '[["prefill",2,14721],["decode",117,117]]' 'of("step") | map([.phase, .requests, .tokens])'
}

@test "SGLang's keys come in any order, and its words in either case" {
    marked 'step[EXTEND toks=70 other=1 bs=3]' 'step[decode bs=4]' 'step[prefill bs=1 toks=9]' |
        gives '[["prefill",3],["decode",4],["prefill",1]]' 'of("step") | map([.phase, .requests])'
}

@test "detailed vLLM markers hold 64-bit numbers" {
    marked 'execute_90000_context_1(sq90000sk90000sqsq8100000000sqsk8100000000)_generation_0(sq0sk0sqsq0sqsk0)' |
        gives '[["prefill",90000]]' 'of("step") | map([.phase, .tokens])'
}

@test "ProfilerStep has no phase, which NO_PHASE_ANNOTATIONS points out" {
    trace-gen --markers profiler | trace-extract |
        gives '[[null,null,null],["NO_PHASE_ANNOTATIONS"]]' '[(of("step") | map(.phase)), codes]'
}

@test "ProfilerStep as a CPU op is a step too" {
    trace "$(host cpu_op 'ProfilerStep#1' 1 50)" "$(launched k 5 60)" | trace-extract |
        gives '[0]' 'kernels | map(.step)'
}

@test "other annotations are no steps" {
    marked my_region | gives '[0,1]' '[(of("step"), kernels) | length]'
}

@test "a marker that launched nothing is no step" {
    trace "$(host user_annotation 'step[IDLE bs=0]' 1 5)" "$(host user_annotation 'step[DECODE bs=1]' 10 50)" \
        "$(launched k 15 70)" | trace-extract | gives '[[0,"decode"]]' 'of("step") | map([.step, .phase])'
}

@test "a kernel belongs to the step that launched it, not to the one it ran in" {
    trace "$(host user_annotation 'ProfilerStep#1' 10 10)" "$(host user_annotation 'ProfilerStep#2' 30 100)" \
        "$(launched first 15 50)" "$(launched second 35 60)" | trace-extract | gives '[0,1]' 'kernels | map(.step)'
}

@test "a launch after its marker closed belongs to that step, the last one included" {
    trace "$(host user_annotation 'step[DECODE bs=1]' 10 10)" "$(host user_annotation 'step[DECODE bs=1]' 40 10)" \
        "$(launched a 15 100)" "$(launched b 25 110)" "$(launched c 45 120)" "$(launched d 55 130)" | trace-extract |
        gives '[0,0,1,1]' 'kernels | map(.step)'
}

@test "a launch by another thread belongs to the step" {
    trace "$(host user_annotation 'ProfilerStep#1' 10 50)" "$(THREAD=10 launched backward 20 100)" | trace-extract |
        gives '[0]' 'kernels | map(.step)'
}

@test "two engine markers on one step make one step" {
    trace "$(host user_annotation 'execute_context_0(0)_generation_2(2)' 10 50)" \
        "$(host user_annotation 'step[DECODE bs=2]' 20 30)" "$(launched a 15 100)" "$(launched b 25 110)" |
        trace-extract | gives '[1,[0,0]]' '[(of("step") | length), (kernels | map(.step))]'
}

@test "work launched before the recording is outside the steps, with a warning" {
    generate t --outside 5
    trace-extract t.json >out
    finds_none 'against($t; .step)' --slurpfile t t.truth out
    gives '["WORK_OUTSIDE_STEPS"]' codes out
}

@test "a graph launch is not a step" {
    trace-gen --mode piecewise --steps 2 | trace-extract |
        gives '[2,10]' '[of("step"), (kernels | map(.graph // empty) | unique)] | map(length)'
}
