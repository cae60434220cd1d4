#include "record/expect.h"

#include "json/value.h"

bool pair_input_take(struct pair_input *input, const struct record *record)
{
    input->kernels += record->kind == RECORD_KERNEL;
    if (record->kind == RECORD_OTHER && record->type == symbol_of("align_summary")) {
        input->summaries++;
        input->one_layer |= json_get(json_get(record->line, "selected"), "layer").len > 0;
        for (symbol status = SYM_MATCH; status < SYM_EXCLUDED; status++)
            input->summary_compared =
                time_add(input->summary_compared, json_get_int(record->line, symbol_string(status), 0));
    }
    if (record->kind != RECORD_PAIR)
        return false;
    input->pairs++;
    input->compared += record->pair->status != SYM_EXCLUDED;
    return record->pair->status != SYM_EXCLUDED;
}

bool pair_input_check(const struct pair_input *input, struct pipeline *pipeline)
{
    if (input->summaries > 1)
        return error_set(&pipeline->error, "the input holds %zu comparisons; give it one at a time", input->summaries);
    if (input->pairs || input->summaries)
        return true;
    if (input->kernels)
        return error_set(&pipeline->error, "the input has kernels but no pairs; run layer-align first, as in: %s%s",
                         "trace-extract A B | layer-align | ", message_program());
    message_notice("there are no pairs in the input");
    pipeline->answer_is_no = true;
    return false;
}

bool pair_input_is_whole(const struct pair_input *input)
{
    return !input->one_layer && (!input->summaries || input->summary_compared == (int64_t)input->compared);
}
