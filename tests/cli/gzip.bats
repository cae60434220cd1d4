#!/usr/bin/env bats
# Compressed input. These tests also run on a build with zlib in place of ISA-L.
# shellcheck disable=SC2016 # jq programs have variables of their own

load common

# Large enough to fill the buffers several times.
write_trace() {
    generate t --mode eager --layers 8 --steps 4 --frames 20
    trace-extract <t.json >wanted
}

@test "gzip gives the same records as plain text" {
    write_trace
    gzip -1 <t.json | trace-extract | cmp - wanted
}

@test "gzip is known by content, not by name" {
    generate t
    gzip <t.json >packed.json
    cp t.json plain.json.gz
    trace-extract packed.json plain.json.gz |
        gives "[[\"packed\",\"plain\"],[$(wc -l <t.truth)]]" 'of("end") | [map(.trace), (map(.kernels) | unique)]'
}

@test "several gzip members are one file, an empty one among them" {
    write_trace
    { head -c 12345 t.json | gzip && gzip </dev/null && tail -c +12346 t.json | gzip -1; } |
        trace-extract | cmp - wanted
}

@test "a gzip header with a file name is read" {
    write_trace
    gzip -1 t.json
    trace-extract <t.json.gz | cmp - wanted
}

@test "cut-off gzip is trouble, even when only the trailer is missing" {
    trace-gen | gzip >whole.gz
    for bytes in 5 2000 -4; do
        head -c "$bytes" whole.gz >cut.gz
        exits 2 trace-extract cut.gz
        has err '^trace-extract: cut\.gz'
    done
}

@test "a wrong checksum is trouble" {
    trace-gen | gzip >whole.gz
    { head -c -8 whole.gz && printf 'oops' && tail -c 4 whole.gz; } >bad.gz
    exits 2 trace-extract bad.gz
    has err 'bad\.gz'
    lacks out '"type":"end"'
}
