#include "record/fields.h"

#include "base/mem.h"
#include "base/number.h"
#include "json/value.h"
#include "json/write.h"

#include <math.h>

/* Keys mostly come in the table's order, so the search starts after the last one found. Returns `count` for none. */
static size_t find_field(const struct field_table *table, struct text key, size_t from)
{
    for (size_t tried = 0, i = from; key.len && tried < table->count; tried++, i++) {
        i = i < table->count ? i : 0;
        struct text known = table->fields[i].key;
        if (known.len == key.len && known.ptr[0] == key.ptr[0] && text_equal(known, key))
            return i;
    }
    return table->count;
}

static symbol array_symbol(struct text value)
{
    static struct buf minified;
    if (!memchr(value.ptr, ' ', value.len))
        return symbol_intern(value);
    buf_reset(&minified);
    json_minify(&minified, value);
    return symbol_intern(buf_text(&minified));
}

/* Returns what the value should have been, or NULL if it was that. */
static const char *store(const struct field *field, struct text value, void *slot)
{
    int64_t number = 0;
    double real = 0;
    switch (field->kind) {
    case FIELD_INDEX:
    case FIELD_WHOLE:
        if (!number_parse_whole(value, &number) || number < 0 || (field->kind == FIELD_INDEX && number >= INT32_MAX))
            return "a whole number from 0";
        if (field->kind == FIELD_INDEX)
            *(int32_t *)slot = (int32_t)number;
        else
            *(int64_t *)slot = number;
        return NULL;
    case FIELD_TIME:
    case FIELD_DURATION:
        if (!number_parse(value, 3, &number) || number > TIME_LIMIT || number < -TIME_LIMIT)
            return "microseconds, within 73 years";
        *(int64_t *)slot = number;
        return field->kind == FIELD_DURATION && number < 0 ? "microseconds from 0" : NULL;
    case FIELD_STRING:
        *(symbol *)slot = json_symbol(value);
        return json_is_string(value) ? NULL : "a string";
    case FIELD_ARRAY:
        *(symbol *)slot = array_symbol(value);
        return value.ptr[0] == '[' ? NULL : "an array";
    case FIELD_FLAG:
        *(bool *)slot = value.ptr[0] == 't';
        return value.ptr[0] == 't' || value.ptr[0] == 'f' ? NULL : "true or false";
    case FIELD_SHARE:
        if (!number_parse_real(value, &real) || real < 0 || real > 1)
            return "a number from 0 to 1";
        *(float *)slot = (float)real;
        return NULL;
    case FIELD_TEXT:
        *(struct text *)slot = value;
        return NULL;
    }
    return NULL;
}

static void add_member(struct buf *out, struct text key, struct text value)
{
    buf_putc(out, '"');
    buf_add(out, key);
    buf_puts(out, "\":");
    buf_add(out, value);
}

bool fields_read(const struct field_table *table, struct text object, void *record, struct field_reading *reading,
                 struct error *error)
{
    static struct buf scratch;
    struct json_walk walk = json_walk(object, '{');
    size_t next = 0;
    for (struct text key, value; json_next_member(&walk, &key, &value);) {
        if (text_is(key, "type")) {
            reading->type = value;
            continue;
        }
        size_t i = find_field(table, key, next);
        if (i == table->count && text_is(json_decode_key(key, &scratch), "type")) {
            reading->type = value;
        } else if (i < table->count || (i = find_field(table, json_decode_key(key, &scratch), 0)) < table->count) {
            next = i + 1;
            reading->present |= FIELD_BIT(i);
            const struct field *field = &table->fields[i];
            bool skipped = !(reading->wanted & FIELD_BIT(i)) || value.ptr[0] == 'n';
            const char *expected = skipped ? NULL : store(field, value, (char *)record + field->offset);
            if (expected)
                return error_set(error, "\"%s\" must be %s, not %.*s; correct it or leave it out", field->key.ptr,
                                 expected, (int)MIN(value.len, (size_t)40), value.ptr);
        } else if (reading->unknown) {
            buf_putc(reading->unknown, ',');
            add_member(reading->unknown, key, value);
        }
    }
    reading->bad_json = walk.failed ? walk.at : NULL;
    return !walk.failed || error_set(error, "not a JSON object");
}

static bool is_known(enum field_kind kind, const void *slot)
{
    switch (kind) {
    case FIELD_INDEX:
        return *(const int32_t *)slot >= 0;
    case FIELD_WHOLE:
        return *(const int64_t *)slot >= 0;
    case FIELD_TIME:
    case FIELD_DURATION:
        return *(const int64_t *)slot != NO_TIME;
    case FIELD_STRING:
    case FIELD_ARRAY:
        return *(const symbol *)slot != SYM_NONE;
    case FIELD_FLAG:
        return *(const bool *)slot;
    case FIELD_SHARE:
        return *(const float *)slot >= 0;
    case FIELD_TEXT:
        break;
    }
    return false;
}

static void add_value(struct buf *out, enum field_kind kind, const void *slot)
{
    switch (kind) {
    case FIELD_INDEX:
        number_format(out, *(const int32_t *)slot);
        break;
    case FIELD_WHOLE:
        number_format(out, *(const int64_t *)slot);
        break;
    case FIELD_TIME:
    case FIELD_DURATION:
        number_format_fixed(out, *(const int64_t *)slot, 3);
        break;
    case FIELD_STRING:
        json_add_symbol(out, *(const symbol *)slot);
        break;
    case FIELD_ARRAY:
        buf_add(out, symbol_text(*(const symbol *)slot));
        break;
    case FIELD_FLAG:
        buf_puts(out, "true");
        break;
    case FIELD_SHARE:
        number_format_fixed(out, lroundf(*(const float *)slot * 100), 2);
        break;
    case FIELD_TEXT:
        break;
    }
}

void fields_write(const struct field_table *table, struct buf *out, const void *record, field_set chosen)
{
    for (chosen &= FIELD_BIT(table->count) - 1; chosen; chosen &= chosen - 1) {
        const struct field *field = &table->fields[__builtin_ctzll(chosen)];
        const void *slot = (const char *)record + field->offset;
        if (is_known(field->kind, slot)) {
            buf_add(out, field->prefix);
            add_value(out, field->kind, slot);
        }
    }
}

void fields_copy_without(const struct field_table *table, struct buf *out, struct text object, field_set chosen)
{
    struct json_walk walk = json_walk(object, '{');
    struct buf scratch = {0};
    buf_putc(out, '{');
    for (struct text key, value; json_next_member(&walk, &key, &value);) {
        size_t i = find_field(table, json_decode_key(key, &scratch), 0);
        if (i == table->count || !(chosen & FIELD_BIT(i))) {
            json_key(out, NULL);
            add_member(out, key, value);
        }
    }
    buf_release(&scratch);
}
