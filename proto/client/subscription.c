#include "proto/client/subscription.h"

#include "proto/client/client.h"
#include "proto/client/delivery.h"
#include "proto/client/error.h"
#include "proto/client/hold.h"
#include "proto/client/stream.h"
#include "proto/wire.h"

static weir_client_t *client_of(const weir_subscription_t *subscription)
{
    return subscription->stream->client;
}

static bool is_attached(const weir_subscription_t *subscription)
{
    return subscription->attached && client_of(subscription)->state == CORE_READY;
}

static void leave_cancellations(weir_subscription_t *subscription)
{
    if (g_steal_pointer(&subscription->cancellation.data))
        g_queue_unlink(&subscription->stream->cancellations, &subscription->cancellation);
}

static void detach(weir_subscription_t *subscription)
{
    subscription->attached = false;
    subscription->consuming = false;
    subscription->drained = false;
    g_clear_pointer(&subscription->parts, g_byte_array_unref);
    leave_cancellations(subscription);
}

static void empty_inbox(weir_subscription_t *subscription)
{
    while (subscription->inbox.head)
        weir_delivery_free(g_queue_pop_head(&subscription->inbox));
}

/* The hub has let go of its consumer, so what the user has not yet taken counts as never delivered.
 * What a browser was shown is still worth reading. */
static void lose_consumer(weir_subscription_t *subscription)
{
    detach(subscription);
    core_holds_drop_all(subscription);
    if (!subscription->interest.consume.browse) {
        subscription->credit += MIN(subscription->inbox.length, UINT64_MAX - subscription->credit);
        empty_inbox(subscription);
    }
    if (subscription->freed)
        core_subscription_tidy_later(subscription);
}

static void fail(weir_subscription_t *subscription, weir_error_t error)
{
    subscription->state = CORE_SUBSCRIPTION_FAILED;
    g_clear_pointer(&subscription->check, core_filter_check_free);
    core_error_keep(&subscription->failure, error);
    lose_consumer(subscription);
    if (!subscription->freed && subscription->options.on_error)
        subscription->options.on_error(subscription->options.context, &error);
}

/* ---- Beginning ---- */

static void request_credit(weir_subscription_t *subscription, bool drain)
{
    Wire__Credit credit = WIRE__CREDIT__INIT;
    credit.consumer = subscription->id;
    credit.count = subscription->unsent_credit;
    credit.drain = drain;
    subscription->unsent_credit = 0;
    /* However many such grants linger, the hub has the other half. */
    bool is_slight = credit.count <= subscription->credit / (2 * CORE_MAX_LINGERING) && !drain &&
                     !subscription->interest.consume.browse;
    if (is_attached(subscription) && !subscription->freed)
        core_request_with(client_of(subscription), CORE_REQUEST(CREDIT, credit, &credit),
                          is_slight ? CORE_LINGER : CORE_HURRY);
}

/* A freed one comes back only for its holds, so it asks for no deliveries. */
static void send_consume(weir_subscription_t *subscription)
{
    g_autofree ProtobufCBinaryData *tokens = core_holds_reclaim(subscription);
    ProtobufCBinaryData last_browsed = wire_from_gbytes(subscription->last_browsed);
    Wire__Consume consume = subscription->interest.consume;
    consume.stream = subscription->stream->id;
    consume.consumer = subscription->id;
    consume.metered |= subscription->freed;
    consume.credit = subscription->freed ? 0 : subscription->credit;
    consume.resumed = subscription->resumes;
    consume.held = subscription->last_browsed ? &last_browsed : tokens;
    consume.n_held = subscription->last_browsed ? 1 : subscription->holds.length;
    core_request(client_of(subscription), CORE_REQUEST(CONSUME, consume, &consume));
    subscription->attached = true;
    subscription->unsent_credit = 0;
    if (subscription->on_lapsed)
        request_credit(subscription, true);
}

static void activate(weir_subscription_t *subscription)
{
    subscription->state = CORE_SUBSCRIPTION_ACTIVE;
    g_clear_pointer(&subscription->check, core_filter_check_free);
    if (subscription->freed)
        core_subscription_tidy_later(subscription);
    else if (client_of(subscription)->state == CORE_READY)
        send_consume(subscription);
}

static void prepare(weir_subscription_t *subscription);

static void on_prepared(void *context, const weir_error_t *error)
{
    weir_subscription_t *subscription = context;
    if (!error)
        activate(subscription);
    else if (core_error_says_nothing(error) && !subscription->freed)
        prepare(subscription);
    else
        fail(subscription, *error);
}

/* Consume does not wait for the stream's units. So where those make its queue, it follows the
 * result of one more: a topic's binding, or else an empty unit. */
static void prepare(weir_subscription_t *subscription)
{
    if (!subscription->interest.is_topic && subscription->stream->queue_changes == 0) {
        activate(subscription);
        return;
    }
    weir_unit_t *unit = weir_unit_new();
    if (subscription->interest.is_topic)
        core_interest_bind(&subscription->interest, unit);
    subscription->state = CORE_SUBSCRIPTION_PREPARING;
    weir_stream_submit(subscription->stream, &unit, on_prepared, subscription);
}

static void on_checked(void *context, const weir_error_t *error)
{
    if (error)
        fail(context, *error);
    else
        prepare(context);
}

static void report_invalid(weir_client_t *client, uint64_t id)
{
    weir_subscription_t *subscription = core_find(client->subscriptions, id);
    if (subscription)
        fail(subscription, *subscription->failure);
}

weir_subscription_t *weir_subscribe(weir_stream_t *stream, const weir_subscribe_options_t *options)
{
    weir_client_t *client = stream->client;
    weir_subscription_t *subscription = g_new0(weir_subscription_t, 1);
    subscription->id = ++client->last_id;
    subscription->stream = stream;
    subscription->link.data = subscription;
    subscription->options = *options;
    g_queue_push_tail_link(&stream->subscriptions, &subscription->link);
    g_hash_table_insert(client->subscriptions, &subscription->id, subscription);

    if (client->options.observer)
        core_error_keep(&subscription->failure, core_error(WEIR_DENIED, "an observer only asks"));
    core_interest_init(&subscription->interest, options, &client->host, &subscription->failure);
    if (options->browse && !options->metered)
        subscription->credit = subscription->interest.consume.prefetch;
    if (subscription->failure) {
        subscription->state = CORE_SUBSCRIPTION_FAILED;
        core_defer(client, report_invalid, subscription->id);
    } else if (wire_to_text(options->filter)) {
        subscription->state = CORE_SUBSCRIPTION_CHECKING;
        subscription->check =
            core_filter_check_new(client, options->filter, on_checked, subscription);
    } else {
        prepare(subscription);
    }
    return subscription;
}

/* ---- Deliveries ---- */

static void send_credit(weir_client_t *client, uint64_t id)
{
    weir_subscription_t *subscription = core_find(client->subscriptions, id);
    if (!subscription)
        return;
    subscription->credit_is_due = false;
    request_credit(subscription, false);
}

/* A turn's grants travel as one. Until it is attached, Consume will carry them. */
static void add_credit(weir_subscription_t *subscription, uint64_t count)
{
    count = MIN(count, UINT64_MAX - subscription->credit);
    subscription->credit += count;
    if (!is_attached(subscription))
        return;
    subscription->unsent_credit += count;
    if (!subscription->credit_is_due)
        core_defer(client_of(subscription), send_credit, subscription->id);
    subscription->credit_is_due = true;
}

void weir_subscription_grant(weir_subscription_t *subscription, uint64_t count)
{
    if (subscription->options.metered)
        add_credit(subscription, count);
}

void weir_subscription_drain(weir_subscription_t *subscription, void (*on_done)(void *context))
{
    subscription->on_lapsed = on_done;
    request_credit(subscription, true);
}

void weir_subscription_mute(weir_subscription_t *subscription)
{
    subscription->options.on_ready = NULL;
    subscription->options.on_delivery = NULL;
    subscription->options.on_drained = NULL;
    subscription->options.on_error = NULL;
}

/* A browser settles nothing, so only credit keeps it going: at the pace of its user. */
static void note_taken(weir_subscription_t *subscription, const weir_delivery_t *delivery)
{
    if (!subscription->interest.consume.browse)
        return;
    subscription->browsed_count += !subscription->options.metered;
    subscription->browsed_bytes += core_delivery_size(delivery);
    if (2 * subscription->browsed_count < subscription->interest.consume.prefetch &&
        2 * subscription->browsed_bytes < PROTOCOL_PREFETCH_BYTES)
        return;
    add_credit(subscription, subscription->browsed_count);
    subscription->browsed_count = 0;
    subscription->browsed_bytes = 0;
}

weir_delivery_t *core_subscription_take(weir_subscription_t *subscription)
{
    weir_delivery_t *delivery = g_queue_pop_head(&subscription->inbox);
    if (delivery)
        note_taken(subscription, delivery);
    return delivery;
}

size_t weir_subscription_available(const weir_subscription_t *subscription)
{
    return subscription->inbox.length;
}

bool core_subscription_is_idle(const weir_subscription_t *subscription)
{
    const Wire__Consume *consume = &subscription->interest.consume;
    return is_attached(subscription) && subscription->consuming &&
           (subscription->drained || (consume->metered && subscription->credit == 0) ||
            subscription->holds.length >= consume->prefetch ||
            subscription->held_bytes >= PROTOCOL_PREFETCH_BYTES);
}

/* NULL for one whose user no longer listens. */
static weir_subscription_t *find_wanted(weir_client_t *client, uint64_t id)
{
    weir_subscription_t *subscription = core_find(client->subscriptions, id);
    return subscription && subscription->attached && !subscription->freed ? subscription : NULL;
}

static void note_arrival(weir_subscription_t *subscription, uint64_t tag,
                         const Wire__Delivery *wire)
{
    subscription->drained = false;
    subscription->credit -= subscription->credit > 0;
    if (subscription->interest.consume.browse) {
        g_bytes_unref(subscription->last_browsed);
        subscription->last_browsed = g_bytes_new(wire->token.data, wire->token.len);
    } else {
        core_hold_add(subscription, tag, wire);
    }
}

void core_subscription_on_body_part(weir_client_t *client, const Wire__BodyPart *part)
{
    weir_subscription_t *subscription = find_wanted(client, part->consumer);
    if (!subscription)
        return;
    if (!subscription->parts)
        subscription->parts =
            g_byte_array_sized_new((unsigned)MIN(part->body_size, WEIR_MAX_BODY_BYTES));
    if (part->offset == 0)
        g_byte_array_set_size(subscription->parts, 0);
    g_byte_array_append(subscription->parts, part->data.data, (unsigned)part->data.len);
}

/* False if the body is not whole. Parts that it does not need were of a message that has gone. */
static bool join_parts(weir_subscription_t *subscription, Wire__Delivery *wire)
{
    g_autoptr(GByteArray) parts = g_steal_pointer(&subscription->parts);
    if (parts && wire->body.len == 0 && wire->body_size > 0)
        wire->body.data = g_byte_array_steal(parts, &wire->body.len);
    return wire->body.len == wire->body_size || subscription->interest.consume.without_bodies;
}

void core_subscription_on_delivery(weir_client_t *client, Wire__Delivery **wire)
{
    weir_subscription_t *subscription = find_wanted(client, (*wire)->consumer);
    if (!subscription)
        return;
    if (!join_parts(subscription, *wire)) {
        fail(subscription, core_error(WEIR_INVALID, "the hub sent a body that is not whole"));
        return;
    }
    note_arrival(subscription, ++client->last_tag, *wire);
    weir_delivery_t *delivery = core_delivery_new(wire, client->last_tag);
    if (!delivery) {
        fail(subscription, core_error(WEIR_INVALID, "the hub sent a header that cannot be read"));
    } else if (subscription->options.on_delivery) {
        note_taken(subscription, delivery);
        subscription->options.on_delivery(subscription->options.context, delivery);
    } else {
        g_queue_push_tail(&subscription->inbox, delivery);
    }
}

void core_subscription_on_consuming(weir_client_t *client, const Wire__Consuming *consuming)
{
    weir_subscription_t *subscription = find_wanted(client, consuming->consumer);
    if (!subscription)
        return;
    bool is_first = !subscription->ready;
    subscription->consuming = true;
    subscription->resumes = true;
    subscription->ready = true;
    if (is_first && subscription->options.on_ready)
        subscription->options.on_ready(subscription->options.context);
}

static void end_drain(weir_subscription_t *subscription)
{
    void (*on_lapsed)(void *context) = subscription->on_lapsed;
    subscription->on_lapsed = NULL;
    subscription->credit = 0;
    if (on_lapsed)
        on_lapsed(subscription->options.context);
}

void core_subscription_on_drained(weir_client_t *client, const Wire__Drained *drained)
{
    weir_subscription_t *subscription = find_wanted(client, drained->consumer);
    if (!subscription)
        return;
    if (drained->lapsed) {
        end_drain(subscription);
        return;
    }
    subscription->drained = true;
    if (subscription->options.on_drained)
        subscription->options.on_drained(subscription->options.context);
}

/* The queue of a named subscription that is not durable goes when it has had no consumer for a
 * while, as during a long outage. */
static bool has_lapsed(const weir_subscription_t *subscription, weir_code_t code)
{
    return code == WEIR_NOT_FOUND && !subscription->consuming && !subscription->freed &&
           subscription->interest.lifetime == WIRE__LIFETIME__LIFETIME_CONSUMED;
}

void core_subscription_on_ended(weir_client_t *client, const Wire__Ended *ended)
{
    weir_subscription_t *subscription = core_find(client->subscriptions, ended->consumer);
    if (!subscription || !subscription->attached)
        return;
    weir_error_t error = core_error_from_wire(ended->failure);
    if (has_lapsed(subscription, error.code)) {
        lose_consumer(subscription);
        subscription->resumes = false;
        prepare(subscription);
    } else {
        fail(subscription, error);
    }
}

/* ---- Ending ---- */

/* The Close of a lost stream must find its consumers, to count what they hold. */
static void queue_cancel(weir_subscription_t *subscription)
{
    if (!subscription->attached || subscription->stream->lost)
        return;
    subscription->cancellation.data = subscription;
    g_queue_push_tail_link(&subscription->stream->cancellations, &subscription->cancellation);
}

void core_subscriptions_cancel(weir_stream_t *stream, uint64_t before_position)
{
    for (GList *link = stream->cancellations.head; link;) {
        weir_subscription_t *subscription = link->data;
        link = link->next;
        if (subscription->freed_after >= before_position)
            return;
        if (subscription->foreign_claims > 0)
            continue;
        Wire__Cancel cancel = WIRE__CANCEL__INIT;
        cancel.consumer = subscription->id;
        core_request(stream->client, CORE_REQUEST(CANCEL, cancel, &cancel));
        detach(subscription);
        core_subscription_tidy_later(subscription);
    }
}

static void mark_freed(weir_subscription_t *subscription)
{
    subscription->freed = true;
    g_clear_pointer(&subscription->check, core_filter_check_free);
    subscription->freed_after = subscription->stream->submissions;
    empty_inbox(subscription);
    core_holds_drop_unclaimed(subscription);
    queue_cancel(subscription);
    core_subscription_tidy_later(subscription);
}

void weir_subscription_free(weir_subscription_t *subscription)
{
    if (!subscription)
        return;
    mark_freed(subscription);
    core_stream_advance(subscription->stream);
}

void core_subscriptions_free(weir_stream_t *stream)
{
    for (GList *link = stream->subscriptions.head; link; link = link->next) {
        weir_subscription_t *subscription = link->data;
        if (!subscription->freed)
            mark_freed(subscription);
    }
}

static void forget(weir_subscription_t *subscription)
{
    leave_cancellations(subscription);
    core_holds_drop_all(subscription);
    g_queue_unlink(&subscription->stream->subscriptions, &subscription->link);
    g_hash_table_remove(client_of(subscription)->subscriptions, &subscription->id);
}

void core_subscriptions_remove(weir_stream_t *stream)
{
    while (stream->subscriptions.head)
        forget(stream->subscriptions.head->data);
}

static void delete_private_queue(weir_subscription_t *subscription)
{
    weir_unit_t *unit = weir_unit_new();
    weir_unit_delete_queue(unit, subscription->interest.consume.address, 0);
    core_submit_aside(client_of(subscription), &unit);
}

static void tidy(weir_client_t *client, uint64_t id)
{
    weir_subscription_t *subscription = core_find(client->subscriptions, id);
    if (!subscription)
        return;
    weir_stream_t *stream = subscription->stream;
    subscription->tidy_is_due = false;
    if (subscription->state != CORE_SUBSCRIPTION_PREPARING && !subscription->attached &&
        subscription->holds.length == 0) {
        if (subscription->interest.lifetime == WIRE__LIFETIME__LIFETIME_STREAM &&
            subscription->state == CORE_SUBSCRIPTION_ACTIVE && stream->state == CORE_STREAM_OPEN)
            delete_private_queue(subscription);
        forget(subscription);
    }
    core_stream_advance(stream);
}

void core_subscription_tidy_later(weir_subscription_t *subscription)
{
    if (!subscription->tidy_is_due)
        core_defer(client_of(subscription), tidy, subscription->id);
    subscription->tidy_is_due = true;
}

void core_subscription_destroy(void *data)
{
    weir_subscription_t *subscription = data;
    empty_inbox(subscription);
    core_interest_clear(&subscription->interest);
    g_clear_pointer(&subscription->parts, g_byte_array_unref);
    g_bytes_unref(subscription->last_browsed);
    g_free(subscription->failure);
    g_free(subscription);
}

/* ---- Connections and sessions ---- */

void core_subscription_reopen(weir_client_t *client, uint64_t id)
{
    weir_subscription_t *subscription = core_find(client->subscriptions, id);
    detach(subscription);
    if (subscription->state == CORE_SUBSCRIPTION_ACTIVE &&
        (!subscription->freed || subscription->holds.length > 0))
        send_consume(subscription);
    if (subscription->freed) {
        queue_cancel(subscription);
        core_subscription_tidy_later(subscription);
    }
}

void core_subscription_lose_session(weir_client_t *client, uint64_t id)
{
    weir_subscription_t *subscription = core_find(client->subscriptions, id);
    lose_consumer(subscription);
    subscription->resumes = false;
    if (subscription->state == CORE_SUBSCRIPTION_ACTIVE)
        subscription->state = CORE_SUBSCRIPTION_NEW;
}

void core_subscription_start_anew(weir_client_t *client, uint64_t id)
{
    weir_subscription_t *subscription = core_find(client->subscriptions, id);
    if (subscription->state == CORE_SUBSCRIPTION_NEW && !subscription->freed)
        prepare(subscription);
}
