#include "hub/shipment.h"

#include "hub/delivery.h"
#include "hub/session.h"
#include "hub/stream.h"
#include "hub/view.h"
#include "proto/protocol.h"
#include "queue/body.h"

struct shipment {
    tap_t *tap;
    GList link; /* in the leader's shipments */
    place_t place;
    GBytes *token;
    uint64_t offset;
};

static session_t *session_of(const tap_t *tap)
{
    return tap->consumer->stream->session;
}

bool shipment_is_needed(const consumer_t *consumer, const message_t *message)
{
    return !consumer->request->without_bodies &&
           message->stored->body_size >= PROTOCOL_PREFETCH_BYTES;
}

void shipment_begin(tap_t *tap, const place_t *place, ProtobufCBinaryData token)
{
    shipment_t *shipment = g_new(shipment_t, 1);
    *shipment = (shipment_t){
        .tap = tap,
        .link = {.data = shipment},
        .place = *place,
        .token = g_bytes_new(token.data, token.len),
    };
    tap->consumer->shipment = shipment;
    g_queue_push_tail_link(&session_of(tap)->leader->shipments, &shipment->link);
}

static void end(shipment_t *shipment)
{
    consumer_t *consumer = shipment->tap->consumer;
    g_queue_unlink(&session_of(shipment->tap)->leader->shipments, &shipment->link);
    g_bytes_unref(shipment->token);
    g_clear_pointer(&consumer->shipment, g_free);
    delivery_wake(consumer);
}

void shipment_abandon(tap_t *tap)
{
    shipment_t *shipment = tap->consumer->shipment;
    if (shipment && shipment->tap == tap)
        end(shipment);
}

/* Returns the bytes sent. A message that is only browsed may be taken by another at any time. */
static size_t advance(shipment_t *shipment)
{
    const session_t *session = session_of(shipment->tap);
    state_t *state = session->leader->state;
    g_autoptr(message_t) message = messages_get(state, &shipment->place);
    if (!message) {
        end(shipment);
        return 0;
    }

    Wire__BodyPart part = WIRE__BODY_PART__INIT;
    part.consumer = shipment->tap->consumer->id;
    part.offset = shipment->offset;
    part.body_size = message->stored->body_size;
    g_autoptr(GBytes) piece =
        body_read_piece(state, place_plane(&shipment->place), message->stored, &shipment->offset);
    part.data = wire_from_gbytes(piece);
    connection_send(session->connection, &part);

    if (shipment->offset >= message->stored->body_size) {
        delivery_conclude(shipment->tap, message, wire_from_gbytes(shipment->token), NULL);
        end(shipment);
    }
    return part.data.len;
}

void shipments_run(leader_t *leader)
{
    GQueue *shipments = &leader->shipments;
    for (size_t sent = 0; shipments->length > 0 && sent < SHIPMENT_BYTES_A_TURN;) {
        g_queue_push_tail_link(shipments, g_queue_pop_head_link(shipments));
        sent += advance(g_queue_peek_tail(shipments));
    }
}
