#include "fleet/logins.h"

#include "fleet/ssh.h"
#include "io/output.h"
#include "record/writer.h"

/* parallel takes a host with one colon for a host and a port, and the colon alone for this machine. */
static bool check_host(const char *host, struct error *error)
{
    const char *colon = strchr(host, ':');
    bool is_plain = !colon || (strchr(colon + 1, ':') && !host[strspn(host, "0123456789abcdefABCDEF:")]);
    return is_plain || error_set(error, "parallel would misread the host '%s'; give a name or an IP address", host);
}

/* The line goes to a shell, after parallel has cut it at commas. */
static bool add_login(struct buf *out, const struct target *target, struct error *error)
{
    struct buf command = {0};
    bool made = ssh_add_command(&command, target, error) && check_host(symbol_string(target->public_ip), error);
    for (size_t i = 0; made && i < command.len; i++) {
        if ((unsigned char)command.ptr[i] < ' ')
            made = error_set(error, "a path has a control character, which a line can't hold; rename it");
        buf_repeat(out, command.ptr[i], command.ptr[i] == ',' ? 2 : 1);
    }
    buf_printf(out, " %s\n", symbol_string(target->public_ip));
    buf_release(&command);
    return made;
}

static void logins_push(struct stage *stage, struct record *record)
{
    if (record->kind == RECORD_WARNING)
        writer_tell_warning(record->line);
    if (!record_is_target(record))
        return;
    struct target target;
    struct error cause = {0};
    struct buf line = {0};
    if (target_read(&target, record->line, &cause) && add_login(&line, &target, &cause)) {
        output_write(buf_text(&line), &stage->pipeline->error);
    } else {
        message_error("%s: %s", symbol_string(target.resource_id), cause.message);
        error_set(&stage->pipeline->late_error, "some targets have no line; see to them, or narrow the match");
    }
    target_release(&target);
    buf_release(&line);
}

void logins_stage_add(struct pipeline *pipeline)
{
    struct stage *stage = mem_alloc(1, sizeof *stage);
    stage->push = logins_push;
    pipeline_add(pipeline, stage);
}
