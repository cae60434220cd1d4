# libFuzzer targets for the parsers, under AddressSanitizer and UndefinedBehaviorSanitizer.

FUZZ_TARGETS ?= $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
FUZZ_SECONDS ?= 600
FUZZ_CC ?= clang

.PHONY: fuzz check-fuzz fuzz-build fuzz-programs

$(BUILD)/tests/fuzz_%: $(BUILD)/obj/tests/fuzz/fuzz_%.o $(LIBRARY)
	@mkdir -p $(@D)
	$(call brief,link,$@) $(LINK) -fsanitize=fuzzer $^ $(LIBS) $(LDLIBS) -o $@

fuzz-programs: all $(GENERATOR) $(FUZZ_TARGETS:%=$(BUILD)/tests/fuzz_%)

fuzz-build:
	$(call need,$(FUZZ_CC),fuzz)
	@$(MAKE) $(JOBS) fuzz-programs BUILD=$(BUILD)/fuzz CC=$(FUZZ_CC) CFLAGS='-O1 -g -fsanitize=fuzzer-no-link $(SANITIZE)'

fuzz: fuzz-build
	@tests/fuzz/run $(BUILD)/fuzz -max_total_time=$(FUZZ_SECONDS) $(FUZZ_TARGETS)

check-fuzz: fuzz-build
	@tests/fuzz/run $(BUILD)/fuzz -runs=3000 $(FUZZ_TARGETS)
