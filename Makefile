# Plain `make` builds the programs into build/bin and installs nothing.

BUILD ?= build
CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 \
	-Wno-missing-field-initializers

has_header = $(shell $(CC) $(CPPFLAGS) -E -include $(1) -x c /dev/null >/dev/null 2>&1 && echo yes)
ISAL ?= $(call has_header,isa-l/igzip_lib.h)
ifeq ($(ISAL),yes)
FEATURES += -DHAVE_ISAL
LIBS += -lisal
else
LIBS += -lz
endif
LIBS += -linih -lm

COMPILE = $(CC) -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -pthread -Icommon $(FEATURES) $(WARNINGS) $(CPPFLAGS) $(CFLAGS)
LINK = $(CC) -pthread $(CFLAGS) $(LDFLAGS) -Wl,--as-needed

SOURCES := $(wildcard common/*/*.c)
TOOLS := $(patsubst tools/%.c,$(BUILD)/bin/%,$(wildcard tools/*.c))
LIBRARY := $(BUILD)/libkernpipe.a
OBJECTS := $(SOURCES:%.c=$(BUILD)/obj/%.o)

.PHONY: all clean
.SECONDARY:
.DELETE_ON_ERROR:

all: $(TOOLS)

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c $< -o $@

$(LIBRARY): $(OBJECTS)
	rm -f $@
	$(AR) rcs $@ $^

$(BUILD)/bin/%: $(BUILD)/obj/tools/%.o $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) $^ $(LIBS) $(LDLIBS) -o $@

clean:
	rm -rf $(BUILD)

include common/embed.mk

-include $(wildcard $(BUILD)/obj/*/*.d $(BUILD)/obj/*/*/*.d)
