#!/usr/bin/env bats
# target-spec, and through it the TOML reader.

load common

# Also writes a valid spec to lab.toml.
at_home() {
    export HOME=$SCRATCH KERNPIPE_HOME=$SCRATCH/home
    printf '%s\n' '# the machine under the desk' 'name = "lab"  # short' 'type = "baremetal"' \
        'ssh_target = "me@lab.example:22"' 'ssh_key = "~/.ssh/key"' 'gpu_ids = [0, 1]' >lab.toml
}

# put FOLDER/NAME LINE...
put() {
    mkdir -p "home/${1%/*}"
    printf '%s\n' "${@:2}" >"home/$1.toml"
}

# refused LINE_NUMBER PATTERN LINE...
refused() {
    printf '%s\n' "${@:3}" >bad.toml
    exits 2 target-spec add bad.toml
    has err "^target-spec: bad.toml:$1: .*$2"
    [[ ! -e home/specs/bad.toml ]]
}

@test "the reader agrees with tomllib, or refuses with a line" {
    python3 -c 'import tomllib' || skip 'tomllib needs Python 3.11'
    at_home
    python3 "$ROOT/tests/gen/toml_files.py" 1 300 | holds '.[0] | .same > 250 and .refused > 50'
}

@test "every type of wafer's opens, with its defaults" {
    at_home
    put specs/pod 'name = "pod"' 'type = "runpod"' 'ssh_key = "k"' 'keep_alive = true'
    put specs/hopper 'type = "runpod"' 'ssh_key = "k"' 'gpu_type_id = "NVIDIA H100 PCIe"'
    put targets/drop 'type = "digitalocean"' 'ssh_key = "k"' '[extra]' 'x = [1.5]'
    put targets/modal 'type = "modal"' 'modal_token_secret = "made-up"' 'gpu_type = "B200"'
    put targets/space 'type = "workspace"' 'workspace_id = "w"'
    put targets/here 'type = "local"' 'gpu_ids = [0]'
    exits 0 target-spec list
    gives '["drop","here","hopper","modal","pod","space"]' 'map(.name)' <out
    gives '["atl1",600,"MI300X",{"x":[1.5]}]' '.[0] | [.region, .provision_timeout, .gpu_type, .extra]' <out
    gives '"H100"' '.[2].gpu_type' <out
    gives '["runpod",1,50,true]' '.[4] | [.spec_type, .gpu_count, .container_disk_gb, .keep_alive]' <out
    lacks out made-up
}

@test "wafer's own folder is found, and specs/ wins over targets/" {
    at_home
    put specs/x 'type = "local"'
    put targets/x 'type = "modal"'
    mv home .wafer
    unset KERNPIPE_HOME XDG_CONFIG_HOME
    target-spec list | gives '["local"]' 'map(.spec_type)'
    target-spec remove --force x
    target-spec list | gives '[]' .
}

@test "a broken spec is trouble after the others are listed" {
    at_home
    put specs/a 'type = "local' && put specs/b 'type = "local"'
    exits 2 target-spec list
    has err 'a.toml:1: '
    gives '["b"]' 'map(.name)' <out
    exits 2 target-spec show c
    has err 'one of a, b'
}

@test "add keeps every byte, and replaces only with --force" {
    at_home
    target-spec add lab.toml | gives '[[0,1],"B200"]' '.[0] | [.gpu_ids, .gpu_type]'
    cmp lab.toml home/specs/lab.toml
    echo 'gpu_type = "H100"' >>lab.toml
    exits 2 target-spec add lab.toml
    has err --force
    target-spec add --force - <lab.toml >out
    cmp lab.toml home/specs/lab.toml
    target-spec add --name other lab.toml >out
    sed 's/"lab"/"other"/' lab.toml | cmp - home/specs/other.toml
    [[ $(ls home/specs) == $'lab.toml\nother.toml' ]]
}

@test "add refuses what is not a valid spec, with its line" {
    at_home
    refused 1 'type. is missing' 'name = "x"'
    refused 2 'type. is unknown' '' 'type = "cloud"'
    refused 1 'needs .ssh_key' 'type = "runpod"'
    refused 2 'gpu_count' 'type = "runpod"' 'gpu_count = 1.5'
    refused 2 'gpu_ids' 'type = "vm"' 'gpu_ids = ["a"]'
    refused 2 '' 'type = "vm"' 'ssh_target = "-x@lab.example"'
    refused 2 'already defined on line 1' 'type = "vm"' 'type = "vm"'
    refused 1 'curly' 'type = “vm”'
    refused 1 'key = value' 'type: vm'
    refused 1 'never ends' 'a = [' '1,'
    refused 1 'too deeply' "a = $(printf '[%.0s' {1..100})"
}

@test "a name cannot leave the folder" {
    at_home
    mkdir -p home/specs
    cp lab.toml home/outside.toml
    for name in ../outside "$SCRATCH/lab" .. .hidden a/b ''; do
        exits 2 target-spec add --force --name "$name" lab.toml
        exits 2 target-spec init runpod "$name"
        exits 2 target-spec show "$name"
        exits 2 target-spec default "$name"
        exits 2 target-spec remove --force "$name"
    done
    printf 'name = "../escaped"\ntype = "local"\n' | exits 2 target-spec add -
    cmp lab.toml home/outside.toml
    [[ -z $(ls -A home/specs) && ! -e home/escaped.toml ]]
}

@test "init writes a valid spec with the other keys as comments" {
    at_home
    target-spec init baremetal lab ssh_target=me@lab.example 'gpu_ids=[2, 3]' 'docker_image=a"b' |
        gives '["lab",[2,3],"a\"b"]' '.[0] | [.name, .gpu_ids, .docker_image]'
    has home/specs/lab.toml '^# gpu_type = "B200"$'
    target-spec init digitalocean drop | gives '"atl1"' '.[0].region'
    exits 2 target-spec init digitalocean drop
    exits 2 target-spec init vm x
    has err ssh_target=USER@HOST
    exits 2 target-spec init runpod x gpu_cuont=2
    exits 2 target-spec init runpod x gpu_count=two
    exits 2 target-spec init cloud x
    [[ ! -e home/specs/x.toml ]]
}

@test "default changes one value of config.toml and nothing else" {
    at_home
    target-spec add lab.toml >out
    target-spec init runpod pod >out
    exits 1 target-spec default
    exits 2 target-spec default nope
    printf '\xef\xbb\xbf# mine\r\n[pools.p]\r\n' | tee before >home/config.toml
    target-spec default lab | gives '[["lab",true]]' 'map([.name, .default])'
    printf '\xef\xbb\xbfdefault_target = "lab"\r\n# mine\r\n[pools.p]\r\n' | cmp - home/config.toml
    target-spec remove --force lab
    cmp before home/config.toml
    printf "# a\n  default_target = 'old'  # b\n" >home/config.toml
    target-spec default pod >out
    printf '# a\n  default_target = "pod"  # b\n' | cmp - home/config.toml
    target-spec show | gives '["pod"]' 'map(.name)'
}

@test "a broken config.toml is not rewritten" {
    at_home
    target-spec add lab.toml >out
    echo '[pools' >home/config.toml
    exits 2 target-spec default lab
    [[ $(<home/config.toml) == '[pools' ]]
}

@test "remove asks first" {
    at_home
    target-spec add lab.toml >out
    exits 2 target-spec remove lab </dev/null
    exits 1 target-spec remove lab <<<n
    has err 'Remove .*lab.toml\?'
    [[ -f home/specs/lab.toml ]]
    exits 0 target-spec remove lab <<<y
    exits 2 target-spec remove --force lab
}

@test "of twenty that add one name at once, one wins" {
    at_home
    for _ in {1..20}; do
        target-spec add lab.toml 2>/dev/null &
    done | gives 1 length
    cmp lab.toml home/specs/lab.toml
}

@test "a secret in a table or a URL is not shown" {
    at_home
    put specs/pod 'type = "runpod"' 'ssh_key = "k"' 'index = "https://me:made-up@pip.example/a@1"' \
        'packages = ["a", "b @ git+https://made-up@git.example/b"]' '[env]' 'HF_TOKEN = "made-up"' 'A = 1' 'B = {}'
    exits 0 target-spec show pod
    gives '["https://pip.example/a@1",["a","b @ git+https://git.example/b"],{"A":1,"B":{}}]' \
        '.[0] | [.index, .packages, .env]' <out
}
