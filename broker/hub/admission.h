/* admission.h - a client's unit of work, from its arrival to its result.
 *
 * Admitting a unit checks what only the leader knows, reserves its room and pins its holds, so that
 * nothing can take them while the unit is in the log. */
#ifndef WEIR_HUB_ADMISSION_H
#define WEIR_HUB_ADMISSION_H

#include "hub/room.h"

typedef struct {
    stream_t *stream; /* NULL once the stream is done with it */
    uint64_t number;
    ProtobufCBinaryData bytes;
    Wire__Unit *unit;
    GError *refusal;
    bool logged; /* it must be applied before it has a result */

    GPtrArray *pins; /* hold_t */
    GArray *skipped; /* uint32_t: the settlements whose hold is gone */
    room_t room;
} pending_t;

/* Takes the commit's bytes. A unit of a wrong form has its refusal at once. Counted, as the log
 * may hold it longer than its stream does. */
pending_t *pending_new(stream_t *stream, Wire__Commit *commit);
pending_t *pending_ref(pending_t *pending);
void pending_unref(void *pending);

/* False, with `why` and `full_queue` as in room_reserve(), if it must wait. Otherwise it is either
 * admitted or has its refusal. */
bool pending_admit(pending_t *pending, uint64_t *full_queue, GError **why);

/* The command for the log. It borrows from the unit and its stream. */
Stored__Work pending_describe(const pending_t *pending, uint64_t previous);

/* Once the log has its copy. Their size still counts against the stream's window. */
void pending_drop_bytes(pending_t *pending);

/* Applies the volatile parts, and ends the holds that it settled. */
void pending_complete(pending_t *pending);

/* Gives back what it pinned and reserved. */
void pending_withdraw(pending_t *pending);

#endif
