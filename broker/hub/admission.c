#include "hub/admission.h"

#include "hub/digest.h"
#include "hub/dispatcher.h"
#include "hub/guard.h"
#include "hub/hold.h"
#include "hub/session.h"
#include "hub/stream.h"
#include "hub/unit_form.h"
#include "proto/address.h"
#include "proto/admin.h"
#include "proto/filter.h"
#include "queue/catalog.h"
#include "queue/refusal.h"
#include "queue/route.h"
#include "queue/settle.h"
#include "queue/work.h"

#include <inttypes.h>
#include <stdlib.h>

pending_t *pending_new(stream_t *stream, Wire__Commit *commit)
{
    pending_t *pending = g_rc_box_new0(pending_t);
    pending->stream = stream;
    pending->number = commit->number;
    pending->bytes = commit->unit;
    commit->unit = (ProtobufCBinaryData){0};
    pending->pins = g_ptr_array_new();
    pending->skipped = g_array_new(false, false, sizeof(uint32_t));

    if (pending->bytes.len > WEIR_MAX_UNIT_BYTES)
        refuse(&pending->refusal, WEIR_TOO_LARGE, "the unit has %zu bytes, and the limit is %u",
               pending->bytes.len, WEIR_MAX_UNIT_BYTES);
    else
        pending->unit = wire__unit__unpack(NULL, pending->bytes.len, pending->bytes.data);

    if (pending->unit)
        unit_form_check(pending->unit, &pending->refusal);
    else if (!pending->refusal)
        refuse(&pending->refusal, WEIR_INVALID, "the unit cannot be read");
    return pending;
}

pending_t *pending_ref(pending_t *pending)
{
    return g_rc_box_acquire(pending);
}

static void clear(void *data)
{
    pending_t *pending = data;
    g_array_unref(pending->skipped);
    g_ptr_array_unref(pending->pins);
    g_clear_error(&pending->refusal);
    wire_free(pending->unit);
    pending_drop_bytes(pending);
}

void pending_unref(void *pending)
{
    g_rc_box_release_full(pending, clear);
}

static leader_t *leader_of(const pending_t *pending)
{
    return pending->stream->session->leader;
}

static bool check_deletion(leader_t *leader, const Wire__QueueChange *change, GError **refusal)
{
    const queue_t *queue = catalog_find(leader->state, change->address);
    if (!queue || !catalog_change_deletes(queue, change))
        return true;

    unsigned consumers = dispatcher_find(leader, queue->id)->consumers;
    if (consumers > 0 && change->binding)
        return refuse(refusal, WEIR_IN_USE, "%s is in use with another topic, selector or filter",
                      queue->address);
    if (consumers > 0 && change->if_unused)
        return refuse(refusal, WEIR_IN_USE, "%s is in use by %u consumer%s", queue->address,
                      consumers, consumers == 1 ? "" : "s");
    uint64_t depth = queue_load(queue).count;
    if (change->if_empty && queue->tallies[PLANE_VOLATILE].count > 0)
        return refuse(refusal, WEIR_IN_USE, "%s holds %" PRIu64 " message%s", queue->address, depth,
                      depth == 1 ? "" : "s");
    return true;
}

/* Whoever asks would wait for an engine or a manager that never comes. */
static bool check_audience(const leader_t *leader, const Wire__RegistryWrite *write,
                           GError **refusal)
{
    bool asks =
        g_str_has_prefix(write->key, FILTER_CHECKS) || g_str_has_prefix(write->key, ADMIN_DEPLOY);
    return !asks || !leader->options->is_embedded ||
           journal_topology(leader->journal)->n_members > 1 ||
           refuse(refusal, WEIR_INVALID,
                  "an embedded broker has no engines, so it runs no flows or content filters");
}

static bool pin_holds(pending_t *pending)
{
    for (uint32_t i = 0; i < pending->unit->n_settlements; i++) {
        const Wire__Settlement *settlement = pending->unit->settlements[i];
        hold_t *hold = hold_find_by_token(pending->stream->session, settlement->token);
        if (hold && settlement->outcome == WIRE__OUTCOME__OUTCOME_ISOLATE) {
            hold->isolated = true;
        } else if (hold) {
            hold->pinned = true;
            g_ptr_array_add(pending->pins, hold);
            if (settle_changes_message(settlement) && place_plane(&hold->place) == PLANE_DURABLE)
                pending->logged = true;
        } else if (settlement->if_held || settlement->outcome == WIRE__OUTCOME__OUTCOME_RELEASE) {
            g_array_append_val(pending->skipped, i);
        } else {
            return refuse(&pending->refusal, WEIR_STALE,
                          "a delivery is no longer this client's: it was settled or released");
        }
    }
    return true;
}

static bool is_missing(const state_t *state, const char *address)
{
    return *address && address_kind(address) != ADDRESS_TOPIC && !catalog_find(state, address);
}

/* Only the log can create a queue or say that it is missing, and only the log can show that a
 * leader which has not heard from the others lately still leads. */
static bool needs_log(const leader_t *leader, const Wire__Unit *unit)
{
    bool needs = unit->n_queues > 0 || unit->n_writes > 0 || !leader_is_certain(leader);
    for (size_t i = 0; !needs && i < unit->n_puts; i++)
        needs = route_plane(unit->puts[i]) == PLANE_DURABLE ||
                is_missing(leader->state, unit->puts[i]->destination);
    for (size_t i = 0; !needs && i < unit->n_settlements; i++)
        needs = is_missing(leader->state, unit->settlements[i]->destination);
    return needs;
}

bool pending_admit(pending_t *pending, uint64_t *full_queue, GError **why)
{
    leader_t *leader = leader_of(pending);
    if (!pending->refusal)
        guard_check_unit(pending->stream, pending->unit, &pending->refusal);
    for (size_t i = 0; !pending->refusal && i < pending->unit->n_queues; i++)
        check_deletion(leader, pending->unit->queues[i], &pending->refusal);
    for (size_t i = 0; !pending->refusal && i < pending->unit->n_writes; i++)
        check_audience(leader, pending->unit->writes[i], &pending->refusal);
    if (pending->refusal)
        return true;

    room_result_t room = room_reserve(&pending->room, leader, pending->unit, full_queue, why);
    if (room == ROOM_LATER && !pending->unit->never_waits)
        return false;
    if (room != ROOM_RESERVED) {
        pending->refusal = g_steal_pointer(why);
        return true;
    }

    pending->logged = needs_log(leader, pending->unit);
    if (!pin_holds(pending)) {
        pending->logged = false;
        pending_withdraw(pending);
    }
    return true;
}

Stored__Work pending_describe(const pending_t *pending, uint64_t previous)
{
    Stored__Work work = STORED__WORK__INIT;
    work.session = pending->stream->session->id;
    work.stream = pending->stream->id;
    work.number = pending->number;
    work.previous = previous;
    work.user = pending->stream->user;
    work.creates_queues = leader_of(pending)->options->creates_queues;
    work.unit = pending->bytes;
    work.skipped = (uint32_t *)(void *)pending->skipped->data;
    work.n_skipped = pending->skipped->len;
    return work;
}

void pending_drop_bytes(pending_t *pending)
{
    g_clear_pointer(&pending->bytes.data, free); /* protobuf-c's */
}

void pending_complete(pending_t *pending)
{
    leader_t *leader = leader_of(pending);
    Stored__Work work = pending_describe(pending, 0);
    work_apply_volatile(leader->state, &work, pending->unit, leader->clock.time_ms);
    digest_note_unit(leader->digest, pending);

    for (unsigned i = 0; i < pending->pins->len; i++)
        hold_end(pending->pins->pdata[i]);
    g_ptr_array_set_size(pending->pins, 0);
    room_release(&pending->room, leader);
}

void pending_withdraw(pending_t *pending)
{
    for (unsigned i = 0; i < pending->pins->len; i++)
        hold_unpin(pending->pins->pdata[i]);
    g_ptr_array_set_size(pending->pins, 0);
    room_release(&pending->room, leader_of(pending));
}
