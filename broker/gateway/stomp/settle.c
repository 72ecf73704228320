/* ACK and NACK, and the transactions that may cover them and SEND. */
#include "gateway/stomp/commands.h"

#include "base/error.h"
#include "gateway/stomp/subscription.h"

/* What a frame settles: a handout, or else something that a browser was shown. */
typedef struct {
    handout_t *handout;
    bool browsed;
} target_t;

static bool require_target(const target_t *target, const char *id, GError **error)
{
    return target->handout || target->browsed ||
           error_set(error, BASE_ERROR_INVALID,
                     "no message '%.200s' awaits this connection's acknowledgement: it has been "
                     "settled, its subscription has ended, or that has ack:auto",
                     id);
}

/* 1.2 names the `ack` header; a message-id in its place is a common slip, and is taken too. */
static bool find_by_ack(const stomp_session_t *session, target_t *target, GError **error)
{
    const char *id = stomp_frame_require(session->frame, "id", error);
    if (!id)
        return false;
    char *end = NULL;
    uint64_t tag = g_ascii_strtoull(id, &end, 10);
    bool tagged = end > id && *end == *STOMP_ACK_SEPARATOR;
    if (tagged && tag != 0)
        target->handout = consumers_find(session->party->consumers, end + 1, tag, NULL);
    if (!target->handout)
        target->handout = consumers_find(session->party->consumers, id, 0, NULL);
    target->browsed = !target->handout && tagged && tag == 0;
    return require_target(target, id, error);
}

static bool find_by_message_id(const stomp_session_t *session, target_t *target, GError **error)
{
    const char *id = stomp_frame_require(session->frame, "message-id", error);
    if (!id || (session->writer.version == STOMP_1_1 &&
                !stomp_frame_require(session->frame, "subscription", error)))
        return false;
    const char *name = stomp_frame_get(session->frame, "subscription");
    const stomp_subscription_t *subscription =
        name ? stomp_subscription_find(session, name, NULL, error) : NULL;
    if (name && !subscription)
        return false;
    target->browsed = subscription && subscription->browses;
    target->handout = consumers_find(session->party->consumers, id, 0,
                                     subscription ? subscription->consumer : NULL);
    return require_target(target, id, error);
}

static bool settle(stomp_session_t *session, settling_t settling, GError **error)
{
    party_t *party = session->party;
    const char *transaction = stomp_frame_get(session->frame, "transaction");
    target_t target = {0};
    if ((transaction && !transactions_check(party->transactions, transaction, error)) ||
        !(session->writer.version == STOMP_1_2 ? find_by_ack : find_by_message_id)(session, &target,
                                                                                   error))
        return false;
    bool acknowledges = settling.outcome == WEIR_ACKNOWLEDGE;
    if (target.browsed)
        return acknowledges || error_set(error, BASE_ERROR_INVALID, "a browser cannot NACK");

    const stomp_subscription_t *subscription = consumer_context_of(target.handout);
    settling.with_earlier = acknowledges && subscription->ack == STOMP_ACK_CLIENT;
    settling.in_transaction = transaction != NULL;
    errand_t *errand = errand_new();
    handout_settle(target.handout, &settling, errand);
    if (transaction)
        return transactions_add(party->transactions, transaction, &errand, error);
    /* A client that sends its output and then acknowledges its input must not lose both. */
    errand->follows = outbox_mark(party->sending);
    errand->lingers = acknowledges && !session->answer->receipt;
    stomp_session_submit(session, party->receiving, &errand);
    return true;
}

bool stomp_ack(stomp_session_t *session, GError **error)
{
    return settle(session, (settling_t){.outcome = WEIR_ACKNOWLEDGE}, error);
}

bool stomp_nack(stomp_session_t *session, GError **error)
{
    if (session->writer.version == STOMP_1_0)
        return error_set(error, BASE_ERROR_INVALID, "NACK needs STOMP 1.1 or later");
    bool requeue = false;
    if (!stomp_frame_boolean(session->frame, "requeue", &requeue, error))
        return false;
    settling_t settling = {.outcome = WEIR_BACK_OUT, .reason = "a consumer sent NACK"};
    if (stomp_frame_get(session->frame, "requeue"))
        settling.outcome = requeue ? WEIR_RELEASE : WEIR_REJECT;
    return settle(session, settling, error);
}

bool stomp_begin(stomp_session_t *session, GError **error)
{
    const char *name = stomp_frame_require(session->frame, "transaction", error);
    return name && transactions_begin(session->party->transactions, name, error);
}

bool stomp_commit(stomp_session_t *session, GError **error)
{
    const char *name = stomp_frame_require(session->frame, "transaction", error);
    errand_t *errand = name ? transactions_commit(session->party->transactions, name, error) : NULL;
    if (!errand)
        return false;
    stomp_session_submit(session, session->party->sending, &errand);
    return true;
}

bool stomp_abort(stomp_session_t *session, GError **error)
{
    const char *name = stomp_frame_require(session->frame, "transaction", error);
    return name && transactions_abort(session->party->transactions, name, error);
}
