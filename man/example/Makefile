# Compares each traces/*.json.gz with traces/old.json.gz, and writes the results into out/.
#
#   make -j         a page and a short report for each
#   make -j gate    fail if any is over 5% slower
#
# If kernpipe is installed outside /usr and /usr/local, add -I PREFIX/include.

KERNPIPE_TRACES = traces
KERNPIPE_FAIL_SLOWER = 5
REFERENCE = old

RUNS := $(filter-out $(REFERENCE),$(patsubst traces/%.json.gz,%,$(wildcard traces/*.json.gz)))
COMPARISONS := $(RUNS:%=out/%-vs-$(REFERENCE))
$(if $(RUNS),,$(error Put $(REFERENCE).json.gz and at least one other .json.gz trace into traces/))

.PHONY: all gate clean

all: $(COMPARISONS:=.report.html) $(COMPARISONS:=.report.txt)

gate: $(COMPARISONS:=.gate)

clean:
	rm -rf out

include kernpipe.mk
