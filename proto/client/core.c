/* core.c - the connection and the session: finding the leader, and handing its replies out. */
#include "proto/client/core.h"

#include "proto/client/client.h"
#include "proto/client/error.h"
#include "proto/client/filter_check.h"
#include "proto/client/query.h"
#include "proto/client/stream.h"
#include "proto/client/subscription.h"
#include "proto/client/watch.h"
#include "proto/wire.h"

#define DEFAULT_LEASE_MS 30000u
#define LEADERLESS_MS 1500u

static GHashTable *table_new(GDestroyNotify free_value)
{
    return g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, free_value);
}

static void begin_session(weir_client_t *client)
{
    client->session = 0;
    client->host.fill_random(client->host.context, client->key, sizeof client->key);
}

weir_client_t *core_new(const weir_options_t *options, const char *const *hubs,
                        const core_host_t *host)
{
    weir_client_t *client = g_new0(weir_client_t, 1);
    uint32_t lease_ms = options->lease_ms ? options->lease_ms : DEFAULT_LEASE_MS;
    client->host = *host;
    client->options = *options;
    client->options.name = g_strndup(options->name, WEIR_MAX_NAME_BYTES);
    client->options.user = g_strdup(options->user);
    client->pulse.lease_ms = CLAMP(lease_ms, PROTOCOL_MIN_LEASE_MS, PROTOCOL_MAX_LEASE_MS);
    client->trouble = core_error(WEIR_UNAVAILABLE, "no hub has answered");
    client->frame = g_byte_array_new();
    client->streams = table_new(core_stream_destroy);
    client->subscriptions = table_new(core_subscription_destroy);
    client->queries = table_new(core_query_destroy);
    client->watches = table_new(core_watch_destroy);
    client->filter_checks = table_new(core_filter_check_destroy);
    client->holds = table_new(g_free);
    core_route_init(&client->route, hubs);
    begin_session(client);
    return client;
}

void core_free(weir_client_t *client)
{
    g_hash_table_unref(client->holds);
    g_hash_table_unref(client->filter_checks);
    g_hash_table_unref(client->watches);
    g_hash_table_unref(client->queries);
    g_hash_table_unref(client->subscriptions);
    g_hash_table_unref(client->streams);
    g_clear_pointer(&client->deferred, g_array_unref);
    weir_unit_free(client->stray_releases);
    g_byte_array_unref(client->frame);
    core_route_clear(&client->route);
    g_free((char *)client->options.name);
    g_free((char *)client->options.user);
    g_free(client);
}

bool weir_client_is_connected(const weir_client_t *client)
{
    return client->state == CORE_READY;
}

static void announce(weir_client_t *client, weir_event_t event, const char *detail)
{
    if (client->options.on_event && !client->said_goodbye)
        client->options.on_event(client->options.context, event, detail);
}

/* ---- Connections ---- */

static void greet(weir_client_t *client, uint64_t now_ms)
{
    client->host.connect(client->host.context, core_route_next(&client->route));
    client->state = CORE_GREETING;
    client->pings = 0;
    client->pongs = 0;
    core_pulse_start(&client->pulse, now_ms);

    Wire__Hello hello = WIRE__HELLO__INIT;
    hello.version = PROTOCOL_VERSION;
    hello.session = client->session;
    hello.key = (ProtobufCBinaryData){sizeof client->key, client->key};
    hello.attempt = ++client->attempt;
    hello.term = client->term;
    hello.name = wire_from_text(client->options.name);
    hello.user = wire_from_text(client->options.user);
    hello.lease_ms = client->pulse.lease_ms;
    hello.counts_crashes = client->options.counts_crashes;
    hello.observer = client->options.observer;
    core_request(client, CORE_REQUEST(HELLO, hello, &hello));
}

/* A hub that answers says more about an outage than one that is down, so its word stands. */
static void note_trouble(weir_client_t *client, weir_code_t code, const char *reason, bool answered)
{
    if (answered || client->route.failures <= client->route.hubs->len)
        client->trouble = core_error(code, "the hub at %s %s", client->route.address, reason);
}

static void hang_up(weir_client_t *client)
{
    bool was_ready = client->state == CORE_READY;
    client->host.disconnect(client->host.context);
    client->state = CORE_WAITING;
    client->move_on_ms = 0;
    g_byte_array_set_size(client->frame, 0);
    if (was_ready)
        announce(client, WEIR_DISCONNECTED, client->trouble.text);
}

static void give_up_hub(weir_client_t *client, const char *reason, uint64_t now_ms)
{
    core_route_failed(&client->route, now_ms);
    note_trouble(client, WEIR_UNAVAILABLE, reason, false);
    hang_up(client);
}

static void be_rejected(weir_client_t *client, weir_code_t code, const char *reason,
                        uint64_t now_ms)
{
    bool is_news = client->trouble.code != code;
    core_route_rejected(&client->route, now_ms);
    note_trouble(client, code, reason, true);
    hang_up(client);
    if (is_news)
        announce(client, WEIR_REJECTED, client->trouble.text);
}

void core_connection_lost(weir_client_t *client, const char *reason, bool rejected, uint64_t now_ms)
{
    if (client->state == CORE_WAITING)
        return;
    if (rejected)
        be_rejected(client, WEIR_DENIED, reason, now_ms);
    else
        give_up_hub(client, reason, now_ms);
}

static void on_rejected(weir_client_t *client, const Wire__Failure *failure, uint64_t now_ms)
{
    g_autofree char *reason = g_strconcat("rejects this client: ", failure->text, NULL);
    be_rejected(client, (weir_code_t)failure->code, reason, now_ms);
}

static void on_redirect(weir_client_t *client, const Wire__Redirect *redirect, uint64_t now_ms)
{
    core_route_learn(&client->route, redirect->hubs, redirect->n_hubs);
    if (*redirect->leader) {
        g_autofree char *reason = g_strdup_printf("says that %s leads", redirect->leader);
        core_route_redirected(&client->route, redirect->leader, now_ms);
        note_trouble(client, WEIR_UNAVAILABLE, reason, true);
        hang_up(client);
    } else if (client->state == CORE_READY) {
        give_up_hub(client, "no longer leads", now_ms);
    } else {
        note_trouble(client, WEIR_UNAVAILABLE, "knows no leader", true);
        if (!client->move_on_ms)
            client->move_on_ms = now_ms + LEADERLESS_MS;
    }
}

static void adopt_hubs(weir_client_t *client, char *const *hubs, size_t count)
{
    core_route_adopt(&client->route, hubs, count);
    client->pulse.hub_is_alone = count == 1;
    if (client->host.keep_hubs)
        client->host.keep_hubs(client->host.context,
                               (const char *const *)client->route.hubs->pdata);
}

/* ---- Sessions ---- */

/* The hub takes the first frame for all that the session still has, so there always is one. */
static void reopen(weir_client_t *client)
{
    client->keeps_frame_whole = true;
    core_for_each(client, client->streams, core_stream_reopen);
    core_for_each(client, client->subscriptions, core_subscription_reopen);
    core_for_each(client, client->watches, core_watch_reopen);
    core_for_each(client, client->queries, core_query_reopen);
    core_ping(client);
    client->keeps_frame_whole = false;
    if (client->frame->len >= PROTOCOL_FRAME_BYTES)
        core_send_frame(client);
    core_for_each(client, client->streams, core_stream_resume);
}

static void on_welcome(weir_client_t *client, const Wire__Welcome *welcome)
{
    client->state = CORE_READY;
    client->session = welcome->session;
    client->term = MAX(client->term, welcome->term);
    client->move_on_ms = 0;
    client->trouble.code = WEIR_UNAVAILABLE;
    core_route_found(&client->route);
    if (welcome->stale || welcome->n_hubs == 0)
        core_route_learn(&client->route, welcome->hubs, welcome->n_hubs);
    else
        adopt_hubs(client, welcome->hubs, welcome->n_hubs);
    reopen(client);
    announce(client, WEIR_CONNECTED, client->route.address);
}

static void on_expired(weir_client_t *client, uint64_t now_ms)
{
    core_route_redirected(&client->route, client->route.address, now_ms);
    note_trouble(client, WEIR_UNAVAILABLE, "has ended the session", true);
    hang_up(client);
    if (client->said_goodbye)
        return;
    begin_session(client);
    core_for_each(client, client->subscriptions, core_subscription_lose_session);
    core_for_each(client, client->streams, core_stream_lose_session);
    announce(client, WEIR_SESSION_LOST, client->trouble.text);
    core_for_each(client, client->subscriptions, core_subscription_start_anew);
}

void core_say_goodbye(weir_client_t *client)
{
    client->said_goodbye = true;
    if (client->state == CORE_READY && !client->options.observer) {
        Wire__Goodbye goodbye = WIRE__GOODBYE__INIT;
        core_request(client, CORE_REQUEST(GOODBYE, goodbye, &goodbye));
        core_send_frame(client);
    } else if (client->state != CORE_WAITING) {
        hang_up(client);
    }
}

/* ---- Replies ---- */

static void hand_out(weir_client_t *client, Wire__Reply *reply)
{
    switch (reply->kind_case) {
    case WIRE__REPLY__KIND_CONFIRMED:
        core_stream_on_confirmed(client, reply->confirmed);
        break;
    case WIRE__REPLY__KIND_REFUSED:
        core_stream_on_refused(client, reply->refused);
        break;
    case WIRE__REPLY__KIND_HELD_BACK:
        core_stream_on_held_back(client, reply->held_back);
        break;
    case WIRE__REPLY__KIND_CLOSED:
        core_stream_on_closed(client, reply->closed->stream);
        break;
    case WIRE__REPLY__KIND_CONSUMING:
        core_subscription_on_consuming(client, reply->consuming);
        break;
    case WIRE__REPLY__KIND_ENDED:
        core_subscription_on_ended(client, reply->ended);
        break;
    case WIRE__REPLY__KIND_DRAINED:
        core_subscription_on_drained(client, reply->drained);
        break;
    case WIRE__REPLY__KIND_BODY_PART:
        core_subscription_on_body_part(client, reply->body_part);
        break;
    case WIRE__REPLY__KIND_DELIVERY:
        core_subscription_on_delivery(client, &reply->delivery);
        break;
    case WIRE__REPLY__KIND_ANSWER:
        core_watch_on_answer(client, reply->answer);
        core_query_on_answer(client, &reply->answer);
        break;
    case WIRE__REPLY__KIND_CHANGED:
        core_watch_on_changed(client, reply->changed);
        break;
    case WIRE__REPLY__KIND_CLUSTER_CHANGED:
        adopt_hubs(client, reply->cluster_changed->hubs, reply->cluster_changed->n_hubs);
        announce(client, WEIR_CLUSTER_CHANGED, "");
        break;
    default:
        break; /* of a later version, which expects nothing for it */
    }
}

static void on_reply(weir_client_t *client, Wire__Reply *reply, uint64_t now_ms)
{
    switch (reply->kind_case) {
    case WIRE__REPLY__KIND_WELCOME:
        if (client->state == CORE_GREETING)
            on_welcome(client, reply->welcome);
        break;
    case WIRE__REPLY__KIND_REDIRECT:
        on_redirect(client, reply->redirect, now_ms);
        break;
    case WIRE__REPLY__KIND_EXPIRED:
        on_expired(client, now_ms);
        break;
    case WIRE__REPLY__KIND_REJECTED:
        on_rejected(client, reply->rejected, now_ms);
        break;
    case WIRE__REPLY__KIND_PONG:
        client->pongs++;
        break;
    default:
        if (client->state == CORE_READY && !client->said_goodbye)
            hand_out(client, reply);
    }
}

void core_receive(weir_client_t *client, GBytes *frame, uint64_t now_ms)
{
    if (client->state == CORE_WAITING)
        return;
    g_autoptr(Wire__Replies) replies = wire_unpack(&wire__replies__descriptor, frame);
    if (!replies) {
        give_up_hub(client, "sent a frame that is not Weir's", now_ms);
        return;
    }
    core_pulse_heard(&client->pulse, now_ms);
    for (size_t i = 0; i < replies->n_replies && client->state != CORE_WAITING; i++)
        on_reply(client, replies->replies[i], now_ms);
}

/* ---- Time ---- */

static void watch_connection(weir_client_t *client, uint64_t now_ms)
{
    /* The hub may be the one that is cut off from a leader. */
    if (client->move_on_ms && now_ms >= client->move_on_ms) {
        core_route_failed(&client->route, now_ms);
        hang_up(client);
        return;
    }
    core_pulse_verdict_t verdict = core_pulse_check(&client->pulse, &client->host, now_ms);
    if (verdict == CORE_PULSE_PING)
        core_ping(client);
    else if (verdict == CORE_PULSE_SILENT)
        give_up_hub(client, "does not answer", now_ms);
}

void core_run(weir_client_t *client, uint64_t now_ms)
{
    if (client->said_goodbye)
        return;
    if (client->state != CORE_WAITING)
        watch_connection(client, now_ms);
    if (client->state == CORE_WAITING && now_ms >= client->route.retry_ms)
        greet(client, now_ms);
    core_filter_checks_run(client, now_ms);
    core_run_deferred(client);
    core_send_frame_if_due(client, now_ms);
    if (client->largest_sent > 0)
        core_pulse_sent(&client->pulse, client->largest_sent, now_ms);
    client->largest_sent = 0;
}

uint64_t core_deadline_ms(const weir_client_t *client)
{
    if (client->said_goodbye)
        return UINT64_MAX;
    if (client->deferred || client->largest_sent > 0)
        return 0;
    if (client->frame->len > 0)
        return client->frame_due_ms;
    if (client->state == CORE_WAITING)
        return client->route.retry_ms;
    uint64_t deadline_ms = core_pulse_deadline_ms(&client->pulse);
    return client->move_on_ms ? MIN(deadline_ms, client->move_on_ms) : deadline_ms;
}
