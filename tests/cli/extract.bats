#!/usr/bin/env bats
# trace-extract: GPU events and what launched them.
# shellcheck disable=SC2016 # jq programs have variables of their own

load common

@test "every GPU event has its name, kind and own time, for both vendors, graph and eager" {
    for vendor in amd nvidia; do
        for mode in graph piecewise eager; do
            generate t --vendor "$vendor" --mode "$mode" --side-stream --steps 2
            trace-extract t.json | finds_none 'against($t; .name, .kind, .own_us, .step, .op)' --slurpfile t t.truth
        done
    done
}

@test "a trace starts with its trace record and ends with the count of its kernels" {
    generate t
    trace-extract t.json >out
    gives '["trace","t",1,"t.json","string"]' '.[0] | [.type, .trace, .schema, .source, (.origin_ns | type)]' out
    gives "[\"end\",$(wc -l <t.truth),null]" '.[-1] | [.type, .kernels, .partial]' out
    finds_none 'unless(.trace == "t")' out
}

@test "vendor and device come from the metadata, before or after the events" {
    generate a --vendor amd --metadata-last
    generate b --vendor nvidia
    trace-extract a.json b.json |
        gives '[["amd","AMD Instinct MI300X"],["nvidia","NVIDIA B200"]]' 'of("trace") | map([.vendor, .device])'
}

@test "hip launches show AMD where there is no metadata" {
    trace "$(host cuda_runtime hipLaunchKernel 1 1 '"correlation":5')" "$(gpu k 5 1 '"stream":0,"correlation":5')" |
        trace-extract | gives '["amd",0]' '[.[0].vendor, kernels[].stream]'
}

# sized CALL ID SIZES: a kernel with these arguments, and its launch.
sized() {
    host cuda_runtime "$1" "$2" 1 "\"correlation\":$2"
    printf ,
    gpu k "$2" 1 "\"correlation\":$2,$3"
}

@test "a grid that its hip launch gave in threads is converted to blocks" {
    sizes='"grid":[1024, 5, 3],"block":[256, 2, 1]'
    trace "$(sized hipExtModuleLaunchKernel 1 "$sizes")" "$(sized hipHccModuleLaunchKernel 2 "$sizes")" \
        "$(sized hipModuleLaunchKernel 3 "$sizes")" "$(sized hipExtLaunchKernel 4 "$sizes")" "$(gpu k 5 1 "$sizes")" \
        "$(sized hipExtModuleLaunchKernel 6 '"grid":[1024,1,1]')" \
        "$(sized hipExtModuleLaunchKernel 7 '"grid":[1024,1,1],"block":[0,1,1]')" | trace-extract |
        gives '[[4,3,3],[4,3,3],[1024,5,3],[1024,5,3],[1024,5,3],null,null]' 'kernels | map(.grid)'
}

@test "pretty and minified files give the same records" {
    trace-gen --mode eager | trace-extract >pretty
    trace-gen --mode eager --minify | trace-extract | cmp - pretty
}

@test "the place of the metadata changes no record" {
    trace-gen --ranks 2 --rank 1 | trace-extract >first
    trace-gen --ranks 2 --rank 1 --metadata-last | trace-extract | cmp - first
}

@test "the order of keys and of events changes no kernel" {
    trace "$(host user_annotation 'step[DECODE bs=2]' 1 50)" "$(host cpu_op aten::mm 5 10)" \
        "$(launched one 6 60)" "$(launched two 20 70)" >t.json
    trace-extract <t.json | query kernels >wanted
    jq -S '.traceEvents |= reverse' t.json | trace-extract | query kernels | cmp - wanted
    gives '["aten::mm",null]' '.[0] | map(.op)' wanted
}

@test "only listed metadata is copied, since traces carry tokens" {
    trace-gen | sed '1s/{/{"env": {"HF_TOKEN": "sesame"}, "api_key": "sesame",/' | trace-extract --stacks >out
    has out '"type":"end"'
    lacks out sesame
}

@test "rank and GPU are those of the process" {
    trace-gen --ranks 4 --rank 3 | trace-extract |
        gives '[3,[[3,3]]]' '[.[0].rank, (kernels | map([.rank, .gpu]) | unique)]'
}

@test "ids follow start time, and ties keep file order" {
    trace "$(gpu late 30 1)" "$(gpu z 10 1)" "$(gpu a 10 2)" "$(gpu early 5 1)" | trace-extract |
        gives '[[0,"early"],[1,"z"],[2,"a"],[3,"late"]]' 'kernels | map([.id, .name])'
}

@test "epoch times beyond a double stay exact" {
    trace "$(gpu a 1751410836000000.001 0.003)" "$(gpu b 1751410836000010.002 1e1)" | trace-extract |
        holds 'kernels | (.[1].ts_us - .[0].ts_us | near(10.001)) and map(.dur_us) == [0.003, 10]'
}

@test "own time leaves out overlap on the same stream only" {
    trace "$(gpu a 100 10)" "$(gpu side 101 20 '"device":0,"stream":8')" "$(gpu inside 102 3)" "$(gpu b 108 10)" \
        "$(gpu other_gpu 109 4 '"device":1,"stream":7')" | trace-extract |
        gives '[10,20,0,8,4]' 'kernels | map(.own_us)'
}

@test "a kernel has the innermost op with its shapes, and its module" {
    trace-gen --mode eager --batch 8 | trace-extract >out
    query 'kernels | map(select(.name | startswith("nvjet")))[0]' out >gemm
    gives '["aten::mm",[[8,4096],[4096,6144]],2]' '.[0] | [.op, .shapes, (.dtypes | length)]' gemm
    holds '.[0] | (.module | test("QKVParallelLinear")) and .grid == [8, 48, 1] and .block == [128, 1, 1]' gemm
}

@test "kernels of one op share its op_id" {
    trace "$(host cpu_op aten::mm 10 10)" "$(host cpu_op aten::mm 30 10)" \
        "$(launched a 11 100)" "$(launched b 15 110)" "$(launched c 31 120)" | trace-extract |
        holds 'kernels | map(.op_id) | .[0] != null and .[0] == .[1] and .[1] != .[2]'
}

@test "an op on another thread is not the launching op" {
    trace "$(THREAD=10 host cpu_op aten::mm 1 100)" "$(launched k 5 200)" | trace-extract |
        gives '[null]' 'kernels | map(.op)'
}

@test "graph kernels know their launch and their place in it" {
    generate t --steps 3
    trace-extract t.json >out
    finds_none 'against($t; .graph != null)' --slurpfile t t.truth out
    holds 'kernels | map(select(.graph)) | group_by(.graph)
        | length == 3 and all(map(.graph_pos) == [range(length)])' out
}

@test "stacks appear with --stacks only" {
    generate t --mode eager --steps 1
    trace-extract t.json | finds_none 'kernels | unless(has("stack") | not)'
    trace-extract --stacks t.json | finds_none 'kernels | unless(.stack | any(test("engine.py")))'
}

@test "NO_PYTHON_STACKS is information, given when there are no frames" {
    trace-gen --detail ops | trace-extract --stacks |
        gives '["info"]' 'of("warning") | map(select(.code == "NO_PYTHON_STACKS" and .suggestion) | .severity)'
    trace-gen --mode eager | trace-extract --stacks | finds_none codes
}

@test "a trace without GPU work says NO_GPU_WORK" {
    trace "$(host cpu_op aten::mm 1 5)" | trace-extract >out
    holds '(codes | index("NO_GPU_WORK")) and .[-1].kernels == 0' out
    finds_none 'of("warning") | unless(.message and .suggestion and .severity)' out
}

@test "--head stops at the trace record" {
    generate t
    trace-extract --head t.json |
        gives '[["trace","end"],"NVIDIA B200",true]' '[map(.type), .[0].device, .[-1].partial]'
}

@test "labels come from --as or the file's name, and are made unique" {
    mkdir x y
    trace "$(gpu k 1 1)" | tee x/run.json >y/run.json
    trace-extract --as new --as old x/run.json y/run.json | gives '["new","old"]' 'kernels | map(.trace)'
    trace-extract x/run.json y/run.json | holds 'kernels | map(.trace) | unique | length == 2 and all(test("run"))'
}

@test "two files give what each gives alone, in the order named" {
    generate a --steps 20 --vendor amd
    generate b --steps 1
    trace-extract a.json >wanted
    trace-extract b.json >>wanted
    trace-extract a.json b.json | cmp - wanted
}

@test "a dash is standard input" {
    generate t
    trace-gen | trace-extract t.json - | holds 'of("end") | length == 2 and .[0].kernels == .[1].kernels'
}

@test "the categories of 2021 are understood" {
    trace '{"ph":"X","cat":"Operator","name":"aten::mm","pid":9,"tid":"9","ts":10,"dur":9}' \
        '{"ph":"X","cat":"Runtime","name":"cudaLaunchKernel","pid":9,"tid":"9","ts":12,"dur":1,
          "args":{"correlation":4}}' \
        '{"ph":"X","cat":"Kernel","name":"k","pid":0,"tid":"stream 7","ts":20,"dur":3,"args":{"correlation":4}}' \
        '{"ph":"X","cat":"Memcpy","name":"Memcpy HtoD","pid":0,"tid":"stream 7","ts":30,"dur":3}' | trace-extract |
        gives '[["kernel",7,"aten::mm"],["memcpy",7,null]]' 'kernels | map([.kind, .stream, .op])'
}

@test "escapes and very long names survive" {
    long=$(printf 'x%.0s' {1..5000})
    trace "$(gpu 'a\"b\\c\u00b5\ud83d\ude00\n' 1 1)" "$(gpu "$long" 2 1)" | trace-extract |
        holds 'kernels | .[0].name == "a\"b\\c\u00b5\ud83d\ude00\n" and (.[1].name | length) == 5000'
}

@test "a trace larger than the memory limit streams through" {
    ! grep -q sanitize "$BUILT/settings/ALL_FLAGS" || skip 'sanitizers reserve terabytes'
    trace-gen --mode eager --layers 20 --steps 4 --frames 600 |
        (ulimit -d 120000 && trace-extract) | gives 4 'of("step") | length'
}
