# Pattern rules from profiler traces to records and reports, for GNU make and bash. See `man kernpipe.mk`.
#
# A run is a trace's name without its ending. X below is one run, or two as in new-vs-old.
#
#   RUN.kernels.ndjson      the classified kernels, with their layers
#   A-vs-B.pairs.ndjson     the kernels of A beside their twins in B
#   X.findings.ndjson       those kernels or pairs, and all that the tools find in them
#   X.report.txt            a report; also .md, .html and .csv
#   X.folded                stacks for a flame graph
#   X.perfetto.json         a timeline
#   A-vs-B.gate             the report, made only if A is not slower than B by over KERNPIPE_FAIL_SLOWER percent

KERNPIPE_ENDINGS ?= .json.gz .json .json.zst .pt.trace.json.gz .pt.trace.json .sqlite .sqlite.gz .db .csv .csv.gz
KERNPIPE_FAIL_SLOWER ?= 3

kernpipe_records := %.kernels.ndjson %.pairs.ndjson %.findings.ndjson
kernpipe_reports := %.report.txt %.report.md %.report.html %.report.csv %.folded %.perfetto.json %.gate

# Only bash can tell that a command in the middle of a pipe failed.
$(kernpipe_records) $(kernpipe_reports): private SHELL := bash
$(kernpipe_records) $(kernpipe_reports): private .SHELLFLAGS := -c

# Records take the longest to make, so they are kept. None is ever half written.
.PRECIOUS: $(kernpipe_records)
.SECONDEXPANSION:

kernpipe_quote = '$(subst ','\'',$(1))'
kernpipe_input = $(call kernpipe_quote,$<)
kernpipe_runs = $(subst -vs-, ,$(notdir $(1)))
# These lead to a file that no rule makes if the name has the wrong number of runs, so that make passes the rule over.
kernpipe_if_one = $(if $(word 2,$(call kernpipe_runs,$(1))),$(1).is-not-one-run,$(2))
kernpipe_if_two = $(if $(filter 2,$(words $(call kernpipe_runs,$(1)))),$(2),$(1).is-not-two-runs)
kernpipe_trace = $(if $(KERNPIPE_TRACES),$(KERNPIPE_TRACES)/$(notdir $(1)),$(1))
kernpipe_sides = $(foreach run,$(call kernpipe_runs,$(1)),$(patsubst ./%,%,$(dir $(1))$(run)).kernels.ndjson)

# The output of the pipe $(1) becomes the target only once every command has succeeded. $(2) runs if one has not.
define kernpipe_write
@$(if $(findstring s,$(firstword -$(MAKEFLAGS))),,echo $(call kernpipe_quote,$(strip $(1)) > $@);) \
	set -o pipefail; target=$(call kernpipe_quote,$@); draft=$$target.$$$$.tmp; trap 'rm -f -- "$$draft"' EXIT; \
	mkdir -p -- $(call kernpipe_quote,$(@D)) && { $(1); } >"$$draft" && mv -f -- "$$draft" "$$target" || \
	{ status=$$?; $(or $(2),:); exit $$status; }
endef

define kernpipe_kernels_rule
%.kernels.ndjson: $$$$(call kernpipe_trace,$$$$*)$(1) $$$$(KERNPIPE_RULES)
	$$(call kernpipe_write,trace-extract --as $$(call kernpipe_quote,$$(notdir $$*)) $$(KERNPIPE_EXTRACT_FLAGS) \
		$$(kernpipe_input) | kernel-classify $$(KERNPIPE_RULES:%=--rules %) | layer-split)
endef
$(foreach ending,$(KERNPIPE_ENDINGS),$(eval $(call kernpipe_kernels_rule,$(ending))))

%.pairs.ndjson: $$(call kernpipe_if_two,$$*,$$(call kernpipe_sides,$$*))
	$(call kernpipe_write,layer-align $(KERNPIPE_ALIGN_FLAGS) \
		$(foreach side,$(call kernpipe_sides,$*),$(call kernpipe_quote,$(side))))

%.findings.ndjson: $$(call kernpipe_if_two,$$*,$$*.pairs.ndjson)
	$(call kernpipe_write,op-diff $(KERNPIPE_DIFF_FLAGS) $(kernpipe_input) | fusion-diff | same-kernel | trace-stat | \
		kernel-roofline $(KERNPIPE_ROOFLINE_FLAGS) | trace-advise)

%.findings.ndjson: $$(call kernpipe_if_one,$$*,$$*.kernels.ndjson)
	$(call kernpipe_write,trace-stat $(kernpipe_input) | kernel-roofline $(KERNPIPE_ROOFLINE_FLAGS) | trace-advise)

define kernpipe_report_rule
%$(1): %.findings.ndjson
	$$(call kernpipe_write,trace-report --format $(2) $$(KERNPIPE_REPORT_FLAGS) $$(kernpipe_input))
endef
$(eval $(call kernpipe_report_rule,.report.txt,text))
$(eval $(call kernpipe_report_rule,.report.md,markdown))
$(eval $(call kernpipe_report_rule,.report.html,html))
$(eval $(call kernpipe_report_rule,.report.csv,csv))
$(eval $(call kernpipe_report_rule,.folded,folded))
$(eval $(call kernpipe_report_rule,.perfetto.json,perfetto))

# It is judged every time, so that a new limit counts. A failure shows the report, and removes an earlier pass.
.PHONY: kernpipe-always
%.gate: %.findings.ndjson kernpipe-always
	$(call kernpipe_write,op-diff $(KERNPIPE_DIFF_FLAGS) --fail-slower $(KERNPIPE_FAIL_SLOWER) $(kernpipe_input) | \
		trace-report,cat -- "$$draft"; rm -f -- "$$target")
