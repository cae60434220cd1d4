#!/usr/bin/env bats
# pool-match, and the tables of machines in trace-report.

load common

# Both are inside the folder that each test runs in.
export HOME=. KERNPIPE_HOME=home

# configure: config.toml is standard input. The targets go to the file `targets`.
configure() {
    mkdir -p home
    cat >home/config.toml
    jq -c '{type: "target", provider: "runpod", status: "running"} + .' >targets <<'END'
{"resource_id": "d", "gpu_type": "MI300X", "gpu_model": "AMD Instinct MI300X OAM", "gpu_count": 1,
 "price_per_hour": 2.5, "labels": {"rocm_version": "7.0.2", "python_version": "3.10"}}
{"resource_id": "c", "gpu_type": "H100", "gpu_model": "NVIDIA H100 80GB HBM3", "gpu_count": 8,
 "price_per_hour": 24, "spec_name": "big", "labels": {"python_version": "3.1"}}
{"resource_id": "b", "gpu_type": "MI300X", "provider": "baremetal", "gpu_count": 4, "spec_name": "lab",
 "public_ip": "lab.example", "ssh_username": "me", "ssh_port": 2222, "labels": {"rocm_version": "6.9"}}
{"resource_id": "a", "gpu_type": "MI300X", "status": "stopped", "spec_name": "lab"}
END
}

# matches IDS ARGUMENT...
matches() {
    pool-match "${@:2}" <targets | gives "\"$1\"" 'map(.resource_id) | add'
}

# pool_matches IDS LINE...
pool_matches() {
    printf '%s\n' '[pools.p]' "${@:2}" | configure
    matches "$1" p
}

# pool_refused PATTERN LINE
pool_refused() {
    printf '%s\n' '[pools.p]' "$2" | configure
    exits 2 pool-match p targets
    has err "^pool-match: .*/config.toml:2: .*$1.*; "
    is_empty out
}

@test "every field of a pool must match, and running is the default" {
    pool_matches bcd
    pool_matches bd 'gpu_type = "mi300x"'
    pool_matches d 'gpu_type = "MI300X"' 'provider = "runpod"'
    pool_matches a 'status = "stopped"'
    pool_matches abcd 'status = "any"'
    pool_matches c 'gpu_type = "H100 SXM"'
    pool_matches d 'labels.rocm_version = "7.0.2"'
}

@test "a number compares as it is written" {
    pool_matches d 'labels.python_version = 3.10'
    pool_matches c 'labels = { python_version = 3.1 }'
}

@test "globs, ranges, choices and bounds" {
    pool_matches bd 'gpu_type = "mi3*"'
    pool_matches c 'gpu_type = "nvidia*"'
    pool_matches bd 'labels.rocm_version = "*"'
    pool_matches d 'labels.rocm_version = ">=6.10"'
    pool_matches b 'labels.rocm_version = ">=6, <7"'
    pool_matches bcd 'gpu_type = ["H100", "MI300X"]'
    pool_matches bc 'min_gpus = 4'
    pool_matches d 'max_price = 2.5'
}

@test "a list pool takes the running targets of its specs, and an empty one takes none" {
    pool_matches bc 'targets = ["lab", "big", "gone"]'
    printf '[pools.p]\ntargets = []\n' | configure
    exits 1 pool-match p targets
}

@test "plain INI values work" {
    pool_matches d '; a comment' 'gpu_type = MI300X ; another' 'labels.rocm_version = >=6.10'
    pool_matches bc 'targets = lab, big'
    pool_matches bcd 'gpu_type = H100, MI300X' 'provider = runpod, baremetal'
    pool_matches b 'labels.rocm_version = >=6, <7'
}

@test "options work alone, and narrow a pool" {
    printf '[pools.amd]\ngpu_type = "MI300X"\n' | configure
    matches c --gpu-type h100
    matches b amd --provider baremetal
    matches a amd --status stopped
    matches d --label 'rocm_version=7.*' --label python_version=3.10
    matches d --label 'rocm_version>=6.10'
    matches d --label 'rocm_version=>=6.10'
    matches c --min-gpus 2 --max-price 30
    exits 1 pool-match amd --gpu-type H100 targets
    pool-match --gpu-type H100 targets | gives '["c"]' 'map(.resource_id)'
}

@test "--sort price puts the cheapest first and the unknown last" {
    configure </dev/null
    matches dcb --sort price
}

@test "a misspelt key or an impossible value is trouble, with its line" {
    pool_refused 'unknown key .gpu_typ.' 'gpu_typ = "H100"'
    pool_refused 'unknown key .label.' 'label.team = "ml"'
    pool_refused runing 'status = "runing"'
    pool_refused min_gpus 'min_gpus = "many"'
    pool_refused max_price 'max_price = [1]'
    pool_refused '=>6' 'labels.rocm_version = "=>6"'
    pool_refused 'table' 'labels = "x"'
    pool_refused 'table' 'labels.a.b = "x"'
}

@test "misuse is trouble" {
    configure </dev/null
    exits 2 pool-match
    exits 2 pool-match --label team targets
    exits 2 pool-match --status up targets
    exits 2 pool-match --list extra
    echo '{"type": "target"}' | exits 2 pool-match --status any
    has err resource_id
}

@test "an unknown pool lists the known ones, and --list prints them" {
    printf '[pools.z]\nmin_gpus = 2\n[pools.y]\n[other]\nx = 1\n' | configure
    exits 2 pool-match nope targets
    has err '"y", "z"'
    pool-match --list | gives '[{"type":"pool","name":"y"},{"type":"pool","name":"z","min_gpus":2}]' .
}

@test "a broken pool spoils no other" {
    printf '[pools.bad]\ngpu = 1\n[pools.good]\n' | configure
    matches bcd good
    exits 2 pool-match --list
    gives '["good"]' 'map(.name)' <out
}

@test "--explain gives every reason for each target that failed" {
    printf '[pools.p]\ngpu_type = "MI300X"\nlabels.rocm_version = ">=7"\n' | configure
    exits 0 pool-match --explain p targets
    has err '^pool-match: c: gpu_type is H100 .*, not MI300X; label rocm_version is unknown, not >=7$'
    has err '^pool-match: b: label rocm_version is 6.9, not >=7$'
    has err '^pool-match: a: .*status is stopped, not running'
    lacks err ': d:'
}

@test "it is a pure filter: lines pass unchanged, and nothing is written" {
    echo '[pools.p]' | configure
    printf '%s\n' '{"type":"note", "x":1}' '{"status": "running", "resource_id": "a", "mine": [1.0]}' >in
    pool-match p in | cmp - in
    pool-match --only p in | gives 1 length
    [[ $(ls home) == config.toml ]]
}

@test "trace-report shows targets and specs as tables" {
    configure </dev/null
    target-spec init vm lab ssh_target=me@lab.example gpu_ids=0,1 >specs
    exits 0 trace-report targets specs
    has out '^ *b +baremetal +running +4x MI300X +lab +me@lab.example:2222'
    has out '^ *c +runpod .* 24.00$'
    has out 'rocm_version=7.0.2, python_version=3.10'
    has out '^ *lab +vm +2x B200 +me@lab.example'
    trace-report --format csv specs targets >out
    has out 'resource_id.*labels.rocm_version'
    trace-report --format markdown targets >out
    has out '^\| id '
}

@test "trace-report adds up what the unbound cost" {
    jq -c '{type: "binding"} + .' >bindings <<'END'
{"state": "bound", "spec_name": "big", "resource_id": "a", "provider": "runpod", "price_per_hour": 9}
{"state": "unprovisioned", "spec_name": "idle"}
{"state": "unbound", "resource_id": "b", "provider": "runpod", "price_per_hour": 2.5}
{"state": "unbound", "resource_id": "c", "provider": "runpod", "price_per_hour": 1.25}
END
    exits 0 trace-report bindings
    has out '^ *bound +big +a +runpod +9.00$'
    has out '2 unbound targets cost [$]3.75 per hour'
    echo '{"type": "binding", "state": "unbound", "resource_id": "d"}' | exits 0 trace-report bindings -
    has out 'at least [$]3.75 per hour; the price of 1 is unknown'
    echo '{"type": "binding_summary", "unbound": 0}' | exits 0 trace-report
    has out '^No target is unbound'
    lacks out binding_summary
}

@test "a repeated option takes any of its values" {
    configure </dev/null
    pool-match --gpu-type H100 --gpu-type MI300X --provider runpod targets | gives '["c","d"]' 'map(.resource_id)'
}
