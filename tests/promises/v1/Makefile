KERNPIPE_FAIL_SLOWER = 7
KERNPIPE_DIFF_FLAGS = --by role

ENDINGS = findings.ndjson report.txt report.md report.html report.csv folded perfetto.json

all: out/new.kernels.ndjson out/new-vs-old.pairs.ndjson out/new-vs-old.gate $(ENDINGS:%=out/new.%) \
	$(ENDINGS:%=out/new-vs-old.%)

include kernpipe.mk
