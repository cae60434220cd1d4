# Words for the tests' jq programs. The input is an array of records.

def of($type): map(select(.type == $type));
def kernels: of("kernel");
def pairs: of("pair");
def matches: pairs | map(select(.status == "match"));
def codes: of("warning") | map(.code);
def rows: of("diff") | map(select(.by != "total"));
def total: of("diff") | map(select(.by == "total")) | if length == 1 then .[0] else error("\(length) totals") end;

def sum(f): map(f) | add // 0;
def tally(f): map(f | tostring) | group_by(.) | map({(.[0]): length}) | add;
# Times have three decimals, and jq adds them as doubles.
def near($other): (. - $other | fabs) < 0.0005;

# The items that fail `test`. Having none to look at is an error, so that a test cannot pass on empty output.
def unless(test): if length == 0 then error("no records") else map(select(test | not)) end;

# Kernels whose `f` differs from the generator's truth, among those whose truth passes `judged`.
def against($truth; judged; f):
    kernels
    | if length != ($truth | length) then error("\(length) kernels, not \($truth | length)") else . end
    | map($truth[.id] as $true | select($true | judged) | {id, twin: $true.twin, got: [f], want: [$true | f]})
    | unless(.got == .want);
def against($truth; f): against($truth; true; f);

# What a pairing got wrong: matches of unrelated kernels, and twins that were both left alone. Kernels of one fusion
# group may pair in any way.
def mispaired($a; $b):
    (pairs | map(select(.status != "match" and .b) | {($b[.b.id].twin // "none"): true}) | add) as $alone
    | pairs
    | map(select(.status != "excluded" and .a) | {x: $a[.a.id], y: (if .b then $b[.b.id] else null end)})
    | unless(if .y then .x.twin == .y.twin or (.x.fusion and .x.fusion == .y.fusion) else $alone[.x.twin] | not end)
    | map([.x.twin, .y.twin]);
