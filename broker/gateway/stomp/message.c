/* MESSAGE: turns an arrival into a frame. */
#include "gateway/stomp/subscription.h"

#include "proto/address.h"
#include "proto/digits.h"
#include "proto/headers.h"

#include <string.h>

#define CCSID_UTF8 1208

typedef struct {
    GString *text;
    stomp_version_t version;
} head_t;

static void add_header(void *context, const char *name, const char *value)
{
    const head_t *head = context;
    stomp_head_add(head->text, head->version, name, value);
}

static head_t start_message(const stomp_subscription_t *subscription, uint64_t tag,
                            const char *message_id)
{
    head_t head = {stomp_head_new("MESSAGE"), subscription->session->writer.version};
    add_header(&head, "subscription", subscription->id);
    if (head.version == STOMP_1_2 && subscription->ack != STOMP_ACK_AUTO) {
        g_autofree char *ack = g_strconcat(digits_of_unsigned(&(digits_t){0}, tag),
                                           STOMP_ACK_SEPARATOR, message_id, NULL);
        add_header(&head, "ack", ack);
    }
    return head;
}

static void write_end_of_browse(const stomp_subscription_t *subscription)
{
    head_t head = start_message(subscription, 0, "0");
    add_header(&head, "destination", subscription->destination);
    add_header(&head, "message-id", "0");
    add_header(&head, "browser", "end");
    stomp_write(&subscription->session->writer, &head.text, (weir_bytes_t){0});
}

/* Clients route by `destination`, so it must be the name that they subscribed to. */
static char *name_destination(const stomp_subscription_t *subscription, const char *address)
{
    if (g_str_equal(address, WEIR_DEAD_LETTER_QUEUE) &&
        strstr(subscription->destination, DESTINATIONS_DEAD_LETTER_ALIAS))
        return g_strdup(ADDRESS_QUEUE_PREFIX DESTINATIONS_DEAD_LETTER_ALIAS);
    return destinations_name(subscription->session->party->destinations, address);
}

/* A frame without content-length says "UTF-8 text", and its first NUL ends it. */
static bool goes_as_text(const weir_message_t *message)
{
    return message->text && (message->ccsid == 0 || message->ccsid == CCSID_UTF8) &&
           (message->body.size == 0 || !memchr(message->body.data, '\0', message->body.size));
}

static void write_message(const stomp_subscription_t *subscription, weir_delivery_t shown,
                          const char *message_id)
{
    stomp_session_t *session = subscription->session;
    const char *stored_reply = shown.message.reply_to;
    g_autofree char *destination = name_destination(subscription, shown.destination);
    g_autofree char *reply_to =
        stored_reply ? destinations_name(session->party->destinations, stored_reply) : NULL;
    shown.destination = destination ? destination : shown.destination;
    shown.message.reply_to = reply_to ? reply_to : stored_reply;

    head_t head = start_message(subscription, subscription->browses ? 0 : shown.tag, message_id);
    if (!goes_as_text(&shown.message))
        stomp_head_add_length(head.text, shown.message.body.size);
    headers_write(&shown, add_header, &head);
    stomp_write(&session->writer, &head.text, shown.message.body);
}

static void acknowledge(party_t *party, handout_t *handout)
{
    errand_t *errand = errand_new();
    handout_settle(handout, &(settling_t){.outcome = WEIR_ACKNOWLEDGE}, errand);
    errand->lingers = true;
    outbox_add(party->receiving, &errand, NULL, NULL);
}

static void hand_over(const arrival_t *arrival)
{
    const stomp_subscription_t *subscription = arrival->context;
    g_autofree char *message_id = headers_bytes_to_text(arrival->delivery->message.id);
    write_message(subscription, *arrival->delivery, message_id);
    weir_delivery_free(arrival->delivery);
    if (arrival->handout && subscription->ack == STOMP_ACK_AUTO)
        acknowledge(subscription->session->party, arrival->handout);
    else if (arrival->handout)
        handout_set_name(arrival->handout, message_id);
}

void stomp_deliver(stomp_session_t *session)
{
    arrival_t arrival;
    while (connection_has_room(session->writer.connection) &&
           consumers_take(session->party->consumers, &arrival)) {
        if (arrival.delivery)
            hand_over(&arrival);
        else
            write_end_of_browse(arrival.context);
    }
}
