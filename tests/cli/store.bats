#!/usr/bin/env bats
# baseline-store, with its file and with a mock of the shared service.
# shellcheck disable=SC2016 # jq programs have variables of their own

load common
load sshd
load baselines

# finds STATUS JQ_FILTER [OPTION...]: looks up the usual key, changed by the filter.
finds() {
    baseline "del(.kernels, .primary_kernel) | $2" >key
    exits "$1" baseline-store get key "${@:3}"
}

@test "put, get, list and remove agree, and other records and fields pass" {
    { echo '{"type":"note"}' && baseline '.mine = [1]'; } >given
    baseline-store put given | cmp - given
    finds 0 'del(.type)'
    gives '[["void gemm<4>(float*)",true,[1],200]]' 'map([.primary_kernel.name, .from_cache, .mine, .call_us])' out
    baseline '.kernels[0].duration_us = 80' | baseline-store put >/dev/null
    baseline-store list | gives '[100]' 'map(.call_us)'
    baseline-store list >all
    exits 0 baseline-store remove all
    exits 1 baseline-store remove all
    finds 1 .
    is_empty out
}

@test "reading makes no file" {
    finds 1 .
    exits 0 baseline-store list
    [[ ! -e $KERNPIPE_HOME ]]
}

@test "every part of the key counts, and its spelling does not" {
    baseline '.kwargs = {a: 0.5, b: "x"}' | baseline-store put >/dev/null
    same='.kwargs = {b: "x", a: 0.5}'
    finds 0 "$same"' | .inputs |= map({dtype, shape, name}) | .args = [{tensor: ("A", "B")}]'
    sed 's/0\.5/5e-1/; s/"x"/"\\u0078"/' key | baseline-store get >/dev/null
    for change in '.gpu_name = "NVIDIA H200"' 'del(.gpu_name)' '.gpu_arch = "sm_100"' '.op = "torch.mm"' \
        '.pytorch_version = "2.8.0"' '.runtime_version = "13.0"' '.inputs[0].shape[0] = 65' '.kwargs.a = 1' \
        '.inputs[1].dtype = "bfloat16"' '.args = [{tensor: ("B", "A")}]' '.args = [{tensor: ("A", "B")}, 0]'; do
        finds 1 "$same | $change"
    done
}

@test "failed, empty and unattributable results are stored nowhere" {
    service_start
    for change in '.kernels = []' '.kernels[].duration_us = 0' '.error = "no"' 'del(.gpu_name)' \
        '.possibly_other_gpu = true'; do
        baseline "$change" >given
        exits 1 baseline-store put given --server "$SERVICE"
        gives '["BASELINE_NOT_STORED"]' codes out
    done
    [[ ! -e requests && ! -e $KERNPIPE_HOME ]]
}

@test "writers that start at once on a new file lose nothing" {
    baseline >one
    writers=()
    for writer in {1..8}; do
        jq -c --argjson n "$writer" '.kwargs = {$n, i: range(3)}' one >"given$writer"
    done
    for writer in {1..8}; do
        baseline-store put "given$writer" >/dev/null &
        writers+=($!)
    done
    for writer in "${writers[@]}"; do
        wait "$writer"
    done
    baseline-store list | gives 24 length
}

@test "a newer, a foreign and a damaged file are refused and left as they are" {
    baseline >given
    baseline-store put given >/dev/null
    file=$KERNPIPE_HOME/baselines.sqlite
    for case in 'PRAGMA user_version = 2:upgrade kernpipe' "PRAGMA application_id = 0:not kernpipe's" \
        ':not a database'; do
        if [[ $case == :* ]]; then seq 500 >"$file"; else sqlite3 "$file" "${case%:*}"; fi
        cp "$file" before
        for action in put get remove list; do
            exits 2 baseline-store "$action" <given
            has err "${case#*:}"
        done
        cmp "$file" before
    done
}

@test "the service's answers are marked, and never enter the local store" {
    service_start
    baseline '.args = [{tensor: "A"}, 1]' | baseline-store put --server "$SERVICE/" >/dev/null
    gives '["/v1/baselines/store","NVIDIA H100",{"__args__":[{"tensor":"A"},1]},["count","duration_us","name"]]' \
        '.[0] | [.path, .body.hardware_name, .body.kwargs, (.body.primary_kernel | keys)]' requests
    finds 1 '.gpu_name = "NVIDIA H200"' --server "$SERVICE"
    gives '[]' codes out
    finds 0 '.gpu_name = "NVIDIA H200" | .args = [{tensor: "A"}, 1]' --server "$SERVICE"
    gives '[["POSSIBLY_OTHER_GPU"],true,200]' '[codes, (of("baseline")[0] | .possibly_other_gpu, .call_us)]' out
    mv out answer
    exits 1 baseline-store put answer
    trace-report answer >report
    has report 'maybe another GPU model'
    has report 'number of runs is unknown'
}

@test "the time of a call survives the service, also if no kernel runs just once a call" {
    service_start
    for case in '.num_runs = 50:400' '.kernels[1].count = 1:180.1' '.num_runs = 300 | .kernels[0].count = 1:7.267'; do
        baseline "${case%:*}" | baseline-store put --server "$SERVICE" >/dev/null
        finds 0 '.gpu_name = "NVIDIA H200"' --server "$SERVICE"
        gives "${case#*:}" 'of("baseline")[0].call_us' out
    done
}

@test "a server that fails, refuses or is down is a warning" {
    service_start
    finds 1 . --server "$SERVICE/garbled"
    gives '["BASELINE_SERVER_FAILED"]' codes out
    baseline >given
    exits 0 baseline-store put given --server "$SERVICE/broken"
    has out 'BASELINE_SERVER_FAILED.*HTTP 500'
    KERNPIPE_BASELINE_TOKEN=wrong-secret exits 0 baseline-store put given --server "$SERVICE"
    has out 'refused the token'
    lacks out wrong-secret
    service_stop
    exits 0 baseline-store put given --server "$SERVICE"
    gives '["BASELINE_SERVER_FAILED"]' codes out
    finds 0 . --server "$SERVICE"
}

@test "misuse and bad records are trouble" {
    exits 2 baseline-store
    exits 2 baseline-store fetch
    exits 2 baseline-store get --server nowhere </dev/null
    exits 1 baseline-store get </dev/null
    for change in 'del(.op)' '.inputs = 3' '.kernels[0].duration_us = -1'; do
        baseline "$change" >given
        exits 2 baseline-store put given
        has err '^baseline-store: given:1: '
    done
}
