# A real sshd on loopback, with its own keys and port, for whoever runs the tests. Load it after `common`.
#
# sshd_start [CONFIG_LINE...] sets SSHD_PORT, SSHD_USER, SSHD_KEY and SSHD_ADDRESS. It also puts an ssh on the path that
# knows nothing of the user's configuration, keys or agent. To that ssh, the host dead.invalid is down.
# Call sshd_stop from teardown. A second server needs another SSHD_NAME, and an empty SSHD_PORT.

sshd_start() {
    local program
    program=$(PATH=$PATH:/usr/sbin:/usr/local/sbin command -v sshd) ||
        fail "the tests need sshd; run 'make deps' to install it" || return
    SSHD_FOLDER=$SCRATCH/${SSHD_NAME:-sshd}
    SSHD_USER=$(id -un)
    SSHD_KEY=$SSHD_FOLDER/key
    [[ -d $SSHD_FOLDER ]] || sshd_prepare
    # As root it won't start without this empty folder, which its service makes at boot.
    ((EUID != 0)) || mkdir -p /run/sshd

    # A port can't be reserved for it, so it tries until one is free. After sshd_stop it tries the same one first.
    for _ in {1..20}; do
        SSHD_PORT=${SSHD_PORT:-$((10000 + RANDOM % 20000))}
        sshd_config "$@" >"$SSHD_FOLDER/config"
        rm -f "$SSHD_FOLDER/pid"
        "$program" -D -f "$SSHD_FOLDER/config" -E "$SSHD_FOLDER/log" </dev/null >/dev/null 2>&1 3>&- &
        SSHD_PID=$!
        while [[ ! -s $SSHD_FOLDER/pid ]] && kill -0 "$SSHD_PID" 2>/dev/null; do
            sleep 0.02
        done
        export SSHD_ADDRESS=$SSHD_USER@127.0.0.1:$SSHD_PORT
        [[ ! -s $SSHD_FOLDER/pid ]] || return 0
        SSHD_PORT='' SSHD_PID=''
    done
    fail 'sshd did not start:' "$(tail -n 5 "$SSHD_FOLDER/log")"
}

sshd_prepare() {
    mkdir -p "$SSHD_FOLDER/bin" "$SSHD_FOLDER/home"
    ssh-keygen -q -t ed25519 -N '' -f "$SSHD_KEY"
    sshd_new_host_key
    printf 'IdentityAgent none\nIdentityFile %s\nGlobalKnownHostsFile /dev/null\n' "$SSHD_FOLDER/default-key" \
        >"$SSHD_FOLDER/ssh_config"
    printf 'Host dead.invalid\nProxyCommand false\n' >>"$SSHD_FOLDER/ssh_config"
    printf '#!/bin/sh\nexec "%s" -F "%s" "$@"\n' "${REAL_SSH:=$(command -v ssh)}" "$SSHD_FOLDER/ssh_config" \
        >"$SSHD_FOLDER/bin/ssh"
    chmod +x "$SSHD_FOLDER/bin/ssh"
    PATH=$SSHD_FOLDER/bin:$PATH
}

# Sessions get a home, a folder for locks and a root for the probe ($SCRATCH/machine) inside the test's own folder.
sshd_config() {
    printf '%s\n' "$@" "ListenAddress 127.0.0.1:$SSHD_PORT" "HostKey $SSHD_FOLDER/host-key" "PidFile $SSHD_FOLDER/pid" \
        "AuthorizedKeysFile $SSHD_KEY.pub" 'StrictModes no' 'PermitRootLogin prohibit-password' 'PermitUserRC no' \
        'PasswordAuthentication no' 'KbdInteractiveAuthentication no' 'UsePAM no' 'MaxStartups 100' \
        'KexAlgorithms curve25519-sha256' \
        "SetEnv HOME=$SSHD_FOLDER/home KERNPIPE_LOCK_FOLDER=$SSHD_FOLDER KERNPIPE_SYSROOT=$SCRATCH/machine"
}

sshd_stop() {
    [[ -n ${SSHD_PID:-} ]] || return 0
    kill "$SSHD_PID" 2>/dev/null || true
    wait "$SSHD_PID" 2>/dev/null || true
    SSHD_PID=''
}

# Takes effect at the next sshd_start.
sshd_new_host_key() {
    rm -f "$SSHD_FOLDER/host-key" "$SSHD_FOLDER/host-key.pub"
    ssh-keygen -q -t ed25519 -N '' -f "$SSHD_FOLDER/host-key"
}

# Lets ssh in when it is given no key, as the user's own configuration would.
sshd_trust_default_key() {
    cp -p "$SSHD_KEY" "$SSHD_FOLDER/default-key"
}

# sshd_target ID [JQ_OBJECT]: prints a target record that leads to the server.
sshd_target() {
    jq -nc --arg id "$1" --arg user "$SSHD_USER" --arg key "$SSHD_KEY" --argjson port "$SSHD_PORT" \
        '{type: "target", resource_id: $id, provider: "runpod", status: "running", public_ip: "127.0.0.1",
          ssh_port: $port, ssh_username: $user, ssh_key: $key} + '"${2:-null}"
}
