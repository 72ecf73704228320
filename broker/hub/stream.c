#include "hub/stream.h"

#include "hub/admission.h"
#include "hub/audit.h"
#include "hub/consumer.h"
#include "hub/dispatcher.h"
#include "hub/hold.h"
#include "hub/session.h"
#include "proto/protocol.h"
#include "queue/refusal.h"
#include "queue/sessions.h"

#include <string.h>

/* For all clients together. Each stream has a window, but there may be many streams. */
#define MAX_UNIT_BYTES_IN_ALL (UINT64_C(1) << 30)

static uint64_t last_applied(const stream_t *stream)
{
    return sessions_last_unit(stream->session->leader->state, stream->session->id, stream->id);
}

stream_t *stream_ensure(session_t *session, uint64_t id)
{
    stream_t *stream = g_tree_lookup(session->streams, &id);
    if (!stream) {
        stream = g_new(stream_t, 1);
        const char *user = session->connection->user;
        *stream = (stream_t){.id = id,
                             .session = session,
                             .user = g_strdup(wire_from_text(user)),
                             .restricted = user != NULL};
        stream->confirmed = stream->last_logged = last_applied(stream);
        g_tree_insert(session->streams, &stream->id, stream);
    }
    return stream;
}

static void count_blocked(stream_t *stream, int change)
{
    dispatcher_t *dispatcher = dispatcher_find(stream->session->leader, stream->full_queue);
    if (dispatcher)
        dispatcher->blocked_producers += (unsigned)change;
}

static void hold_back(stream_t *stream, uint64_t full_queue, const GError *why)
{
    if (stream->held_back.data)
        return;
    stream->held_back.data = stream;
    g_queue_push_tail_link(&stream->session->leader->held_back, &stream->held_back);
    stream->full_queue = full_queue;
    count_blocked(stream, 1);

    Wire__HeldBack reply = WIRE__HELD_BACK__INIT;
    reply.stream = stream->id;
    reply.reason = why->message;
    connection_send(stream->session->connection, &reply);
}

static void let_go(stream_t *stream)
{
    if (!stream->held_back.data)
        return;
    g_queue_unlink(&stream->session->leader->held_back, &stream->held_back);
    stream->held_back.data = NULL;
    count_blocked(stream, -1);
}

static void drop(stream_t *stream, pending_t *pending)
{
    pending_withdraw(pending);
    stream->bytes -= pending->bytes.len;
    stream->session->leader->unit_bytes -= pending->bytes.len;
    pending->stream = NULL;
    pending_unref(pending);
}

static void drop_all(stream_t *stream, GQueue *units)
{
    while (units->length > 0)
        drop(stream, g_queue_pop_head(units));
}

static void drop_waiting(stream_t *stream)
{
    let_go(stream);
    drop_all(stream, &stream->waiting);
}

void stream_free(stream_t *stream)
{
    drop_waiting(stream);
    drop_all(stream, &stream->flight);
    g_tree_remove(stream->session->streams, &stream->id);
    g_free(stream->user);
    g_free(stream);
}

void stream_interrupt(stream_t *stream)
{
    drop_waiting(stream);
    stream->expected = 0;
}

bool stream_has_units_in_flight(const stream_t *stream)
{
    return stream->flight.length > 0;
}

static void say_confirmed(stream_t *stream, uint64_t number)
{
    Wire__Confirmed reply = WIRE__CONFIRMED__INIT;
    reply.stream = stream->id;
    reply.number = number;
    connection_send(stream->session->connection, &reply);
}

static void refuse_first(stream_t *stream)
{
    const pending_t *pending = g_queue_peek_head(&stream->flight);
    Wire__Failure failure = connection_failure(pending->refusal);
    Wire__Refused reply = WIRE__REFUSED__INIT;
    reply.stream = stream->id;
    reply.number = pending->number;
    reply.failure = &failure;
    connection_send(stream->session->connection, &reply);

    if (stream->expected)
        stream->expected = pending->number;
    stream->last_logged = last_applied(stream);
    drop_waiting(stream);
    drop_all(stream, &stream->flight);
}

/* Gives their results to the units at the front that the log no longer has. */
static void land(stream_t *stream)
{
    for (pending_t *first; (first = g_queue_peek_head(&stream->flight)) && !first->logged;) {
        if (first->refusal) {
            refuse_first(stream);
            return;
        }
        pending_complete(first);
        stream->confirmed = first->number;
        say_confirmed(stream, first->number);
        drop(stream, g_queue_pop_head(&stream->flight));
    }
}

static void on_applied(void *context, const GError *refusal)
{
    pending_t *pending = context;
    if (!pending->stream)
        return;
    pending->logged = false;
    pending->refusal = refusal ? g_error_copy(refusal) : NULL;
    land(pending->stream);
}

static void log_unit(stream_t *stream, pending_t *pending)
{
    Stored__Work work = pending_describe(pending, stream->last_logged);
    g_auto(audit_t) audit = audit_begin(stream);
    audit_unit(&audit, pending->unit);
    audit_attach(&audit, &work);
    stream->last_logged = pending->number;
    proposer_add_work(stream->session->leader->proposer, &work, pending->unit,
                      (proposal_t){on_applied, pending_unref, pending_ref(pending)});
    pending_drop_bytes(pending);
}

/* A refused unit waits for the results before its own, and meanwhile nothing may follow it. */
static bool is_doomed(stream_t *stream)
{
    const pending_t *last = g_queue_peek_tail(&stream->flight);
    return last && last->refusal;
}

static void admit_waiting(stream_t *stream)
{
    while (stream->waiting.length > 0 && !is_doomed(stream)) {
        pending_t *pending = g_queue_peek_head(&stream->waiting);
        g_autoptr(GError) why = NULL;
        uint64_t full_queue = 0;
        if (!pending_admit(pending, &full_queue, &why)) {
            hold_back(stream, full_queue, why);
            return;
        }
        let_go(stream);
        g_queue_push_tail(&stream->flight, g_queue_pop_head(&stream->waiting));
        if (pending->logged)
            log_unit(stream, pending);
        land(stream);
    }
}

void streams_retry(leader_t *leader)
{
    if (!leader->room_changed)
        return;
    leader->room_changed = false;

    /* One that goes on and is held back again joins the end, so that producers take turns. */
    GList *link = leader->held_back.head;
    for (unsigned count = leader->held_back.length; count > 0; count--) {
        stream_t *stream = link->data;
        link = link->next;
        admit_waiting(stream);
    }
}

bool stream_open(stream_t *stream, const Wire__Open *open, GError **refusal)
{
    if (strlen(open->user) > WEIR_MAX_NAME_BYTES)
        return refuse(refusal, WEIR_TOO_LARGE, "a user's name may have %u bytes",
                      WEIR_MAX_NAME_BYTES);
    if (stream->session->connection->user)
        return true;
    g_free(stream->user);
    stream->user = g_strdup(open->user);
    stream->restricted = open->restricted;
    return true;
}

const char *stream_subject(const stream_t *stream)
{
    return stream->restricted ? stream->user : NULL;
}

static void enqueue(stream_t *stream, Wire__Commit *commit)
{
    leader_t *leader = stream->session->leader;
    pending_t *pending = pending_new(stream, commit);
    if (!pending->refusal && pending->unit->n_puts > 0 &&
        leader->unit_bytes > MAX_UNIT_BYTES_IN_ALL)
        refuse(&pending->refusal, WEIR_FULL, "the hub already has 1 GiB of units that wait");
    stream->bytes += pending->bytes.len;
    leader->unit_bytes += pending->bytes.len;
    g_queue_push_tail(&stream->waiting, pending);
    if (!stream->held_back.data)
        admit_waiting(stream);
}

/* Not knowing the result, the client has reclaimed what the unit settled. A message that the unit
 * returned to its queue is thus held again, and nobody else would ever let it go. */
static void confirm_repeat(stream_t *stream, const Wire__Commit *commit)
{
    g_autoptr(Wire__Unit) unit = wire__unit__unpack(NULL, commit->unit.len, commit->unit.data);
    for (size_t i = 0; unit && i < unit->n_settlements; i++) {
        hold_t *hold = hold_find_by_token(stream->session, unit->settlements[i]->token);
        if (hold && unit->settlements[i]->outcome != WIRE__OUTCOME__OUTCOME_ISOLATE)
            hold_end(hold);
    }
    say_confirmed(stream, commit->number);
}

bool stream_commit(stream_t *stream, Wire__Commit *commit, GError **refusal)
{
    /* A gap is what a refusal leaves: the client will use those numbers again. */
    if (stream->closing || (stream->expected && commit->number != stream->expected))
        return true;
    if (stream->waiting.length + stream->flight.length >= PROTOCOL_WINDOW_UNITS ||
        stream->bytes >= PROTOCOL_WINDOW_BYTES)
        return refuse(refusal, WEIR_INVALID, "a stream has sent more than its window");

    stream->expected = commit->number + 1;
    if (commit->number <= stream->confirmed)
        confirm_repeat(stream, commit);
    else
        enqueue(stream, commit);
    return true;
}

static void on_closed(void *context, const GError *refusal G_GNUC_UNUSED)
{
    stream_t *stream = context;
    Wire__Closed reply = WIRE__CLOSED__INIT;
    reply.stream = stream->id;
    connection_send(stream->session->connection, &reply);
    stream_free(stream);
}

void stream_close(stream_t *stream, bool lost)
{
    if (stream->closing)
        return;
    stream->closing = true;
    drop_waiting(stream);
    while (stream->consumers.length > 0)
        consumer_free(g_queue_peek_head(&stream->consumers), lost);

    if (!stream->last_logged) {
        on_closed(stream, NULL);
        return;
    }
    Stored__CloseStream command = STORED__CLOSE_STREAM__INIT;
    command.session = stream->session->id;
    command.stream = stream->id;
    proposer_add(stream->session->leader->proposer, &command,
                 (proposal_t){on_closed, NULL, stream});
}
