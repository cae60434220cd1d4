# What the tests of installation share. Each builds a copy of the source, which is gone before the programs run.
# Load it after the common file of tests/cli.

plain_make() {
    env -u MAKEFLAGS -u MAKELEVEL -u CFLAGS -u ISAL -u BUILD make -s -j"$(getconf _NPROCESSORS_ONLN)" "$@"
}

# Leaves the tarball's contents in the folder `source`.
unpack_source() {
    mkdir source
    tar -xzf "$(plain_make -C "$ROOT" dist BUILD="$PWD/dist")" -C source --strip-components 1
}

# does_the_main_job PREFIX
does_the_main_job() {
    rm -rf source
    mkdir -p job/traces
    trace-gen --vendor amd --slow attention=300 | gzip >job/traces/new.json.gz
    trace-gen | gzip >job/traces/old.json.gz
    cp "$1/share/doc/kernpipe/example/Makefile" job
    PATH=$1/bin:/usr/bin:/bin plain_make -C job -I "$1/include"
    has job/out/new-vs-old.report.txt '^  1\. .* attention '
    has job/out/new-vs-old.report.html '<script'
    "$1/bin/trace-compare" job/traces/{new,old}.json.gz | cmp - job/out/new-vs-old.report.txt
}
