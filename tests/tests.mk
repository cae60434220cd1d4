# The tests and the demo. Their programs stay out of $(BUILD)/bin, which is for the public ones.

GENERATOR := $(BUILD)/tests/trace-gen
TESTS ?= $(wildcard tests/cli/*.bats tests/unit/test_*.c)
UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(filter %.c,$(TESTS)))
SANITIZE := -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all -fno-omit-frame-pointer

.PHONY: demo test-programs check check-sanitize check-zlib check-browser

$(GENERATOR): $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard tests/gen/*.c)) $(LIBRARY)
	$(link)

$(BUILD)/tests/test_%: $(BUILD)/obj/tests/unit/test_%.o $(LIBRARY)
	$(link)

$(UNIT_TESTS:$(BUILD)/tests/%=$(BUILD)/obj/tests/unit/%.o): | have-jsmn

.PHONY: have-jsmn
have-jsmn:
	$(if $(call has_header,jsmn.h),,$(error Cannot build the tests without jsmn; run 'make deps' to install it))

test-programs: $(GENERATOR) $(UNIT_TESTS)

demo: all $(GENERATOR)
	@tests/demo $(BUILD)

check: all test-programs
	@tests/run $(BUILD) $(TESTS)

check-sanitize:
	@$(MAKE) $(JOBS) check BUILD=$(BUILD)/sanitize CFLAGS='-O1 -g $(SANITIZE)'

check-zlib:
	@$(MAKE) $(JOBS) check BUILD=$(BUILD)/zlib ISAL=no TESTS=tests/cli/gzip.bats

check-browser: all $(GENERATOR)
	$(call need,node,check-browser)
	@node tests/browser/run.js $(BUILD)
