# What the tests of op-dispatch and baseline-store share. Load it after `common` and `sshd`.

setup() {
    set -o pipefail
    PATH=$BUILT/bin:$BUILT/tests:$PATH
    unset NO_COLOR COLUMNS KERNPIPE_BASELINE_TOKEN
    SCRATCH=$(mktemp -d)
    cd "$SCRATCH" || return
    export HOME=$SCRATCH/user KERNPIPE_HOME=$SCRATCH/home no_proxy=127.0.0.1
}

teardown() {
    service_stop
    sshd_stop
    rm -rf "$SCRATCH"
}

# Sets SERVICE to the URL of the mock.
service_start() {
    "$ROOT/tests/mock/baselines.py" port >/dev/null 2>&1 3>&- &
    SERVICE_PID=$!
    for _ in $(seq 400); do
        [[ -s port ]] && break
        sleep 0.05
    done
    SERVICE=http://127.0.0.1:$(<port)
    export SERVICE KERNPIPE_BASELINE_TOKEN=made-up-token
}

service_stop() {
    [[ -n ${SERVICE_PID:-} ]] || return 0
    kill "$SERVICE_PID" 2>/dev/null || true
    wait "$SERVICE_PID" 2>/dev/null || true
    SERVICE_PID=''
}

# printed [JQ_FILTER]: the line of a profiling script, as another program would print it.
printed() {
    printf KERNEL_TRACE_RESULT_JSON:
    jq -nc '{op: "torch.matmul", num_runs: 100, inputs: [{name: ("A", "B"), shape: [64, 64], dtype: "float16"}],
        kernels: [{name: "reduce", duration_us: 10, count: 200},
            {name: "void gemm<4>(float*)", duration_us: 180, count: 100}],
        environment: {pytorch_version: "2.7.0", runtime_version: "12.8", gpu_arch: "sm_90", gpu_name: "NVIDIA H100"}}
        | '"${1:-.}"
}

# baseline [JQ_FILTER]: the record of that line.
baseline() {
    printed . | op-dispatch --parse | jq -c "${1:-.}"
}
