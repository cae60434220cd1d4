#!/usr/bin/env bats
# pool-match --format sshlogin, and GNU parallel across two hosts.
# shellcheck disable=SC2016 # jq programs have variables of their own

load common
load sshd

teardown() {
    sshd_stop
    SSHD_PID=${FIRST_PID:-} sshd_stop
    rm -rf "$SCRATCH"
}

# start_host NAME: its sessions start in the folder NAME, with the programs on their path.
start_host() {
    mkdir -p "$1/traces"
    export SSHD_NAME=sshd-$1 SSHD_PORT=''
    sshd_start "ForceCommand cd '$PWD/$1' && PATH='$BUILT/bin':\$PATH && eval \"\$SSH_ORIGINAL_COMMAND\""
}

use_home() {
    export KERNPIPE_HOME="$PWD/a home" PARALLEL_HOME=$PWD/parallel
}

target() {
    jq -nc --arg id "$1" '{type: "target", resource_id: $id, status: "running", public_ip: "127.0.0.1"} + '"${2:-null}"
}

@test "two hosts read their own ranks, and the straggler is found from the small records" {
    use_home
    start_host one
    sshd_target one >targets
    FIRST_PID=$SSHD_PID
    start_host two
    cp -p "$SSHD_KEY" "it's a key 100%"
    sshd_target two | jq -c --arg key "$PWD/it's a key 100%" '.ssh_key = $key' >>targets
    hosts=(one two)
    for rank in 0 1 2 3 4 5; do
        trace-gen --ranks 6 --rank $rank --seed $rank --slow "gemm=$((rank == 4 ? 80 : 0))" \
            -o "${hosts[rank / 3]}/traces/rank-$rank.json"
    done

    pool-match --provider runpod --format sshlogin targets >logins
    parallel --will-cite --sshloginfile logins --nonall \
        'trace-extract traces/ | kernel-classify | trace-stat --only -q' >small
    finds_none 'kernels' small
    trace-stat --merge --only small >merged
    gives '[6,4,"compute"]' 'of("rank_summary")[0] | [.ranks, .slowest_rank, .cause]' merged
    trace-extract one/traces two/traces | kernel-classify | trace-stat --merge --only -q | cmp - merged
    (($(wc -l <"$KERNPIPE_HOME/known_hosts") == 2))
}

@test "only the matches get a line, in order, and other records get none" {
    use_home
    {
        target b '{public_ip: "::1"}' && target a '{ssh_port: 2222, ssh_username: "me"}' && target c '{status: "stopped"}'
        echo '{"type":"warning","code":"PROVIDER_SKIPPED","message":"no key"}'
    } | exits 0 pool-match --sort id -f sshlogin
    [[ $(awk '{ print $1, $NF }' out) == $'ssh 127.0.0.1\nssh ::1' ]]
    has out ' -p 2222 -l me 127.0.0.1$'
    has err PROVIDER_SKIPPED
    target c '{status: "stopped"}' | exits 1 pool-match --sort id -f sshlogin
    is_empty out
}

@test "a target that cannot be a line is trouble, and costs the others nothing" {
    use_home
    touch $'key\nx' key,x
    for fault in '{public_ip: null}' '{public_ip: "-oProxyCommand=x"}' '{public_ip: "a b"}' '{public_ip: ":"}' \
        '{public_ip: "h:22"}' '{ssh_username: "$(id)"}' '{ssh_key: "/no/such/key"}' '{ssh_key: "key\nx"}' \
        '{ssh_key: "key,x"}'; do
        { target bad "$fault" && target good; } | exits 2 pool-match --sort id -f sshlogin
        has err '^pool-match: bad: .*; '
        (($(wc -l <out) == 1))
    done
}
