#!/usr/bin/env bats
# Runs the examples of the manual, the README and --help.

load common
load cloud
load sshd
load baselines
load manual

teardown() {
    service_stop
    sshd_stop
    cloud_stop
    rm -rf "$SCRATCH"
}

run_pages() {
    world_start
    mkdir examples
    for page; do
        page_examples "$page" examples
    done
    run_examples
}

@test "the examples of the tools' pages run" {
    run_pages "$ROOT"/man/*.1
    for page in "$ROOT"/man/*.1; do
        compgen -G "examples/${page##*/}.*" >/dev/null || fail "${page##*/} has no example"
    done
}

@test "the examples of the formats, the tour and the cookbook run" {
    run_pages "$ROOT"/man/*.[57]
}

@test "the examples of --help run" {
    world_start
    mkdir examples
    for path in "$BUILT"/bin/*; do
        "$path" --help | sed -n '/^Example/{n;p}' >"examples/${path##*/}"
    done
    run_examples
}

# Its make commands are run by CI and by the tests of installation.
@test "the examples of the README run" {
    world_start
    mkdir examples
    awk '/^```$/ { file = "" } file && !/^(sudo )?make |^export PATH/ { print >file }
        /^```sh/ { file = sprintf("examples/%04d", NR) }' "$ROOT/README.md"
    run_examples
}

@test "the demo prints a report" {
    mkdir build
    ln -s "$BUILT/bin" "$BUILT/tests" build
    exits 0 "$ROOT/tests/demo" build
    has out 'synthetic'
    has out '^What to fix'
}
