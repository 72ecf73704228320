/* subscription.h - a session's subscriptions, and the MESSAGE frames that they bring. */
#ifndef WEIR_GATEWAY_STOMP_SUBSCRIPTION_H
#define WEIR_GATEWAY_STOMP_SUBSCRIPTION_H

#include "gateway/stomp/session.h"

/* 1.2's `ack` header is the delivery's tag, this, and the message-id. A browser's tag is 0. */
#define STOMP_ACK_SEPARATOR "-"

typedef enum {
    STOMP_ACK_AUTO,
    STOMP_ACK_CLIENT,
    STOMP_ACK_CLIENT_INDIVIDUAL,
} stomp_ack_mode_t;

typedef struct {
    stomp_session_t *session;
    char *key;
    char *id;          /* NULL only in 1.0 */
    char *destination; /* as the client wrote it */
    stomp_ack_mode_t ack;
    bool browses;
    consumer_t *consumer;
    stomp_answer_t *answer; /* of its SUBSCRIBE, until it is ready */
} stomp_subscription_t;

/* The table owns them, but not their consumers. */
GHashTable *stomp_subscriptions_new(void);

/* By id or, if that is NULL, by destination. */
stomp_subscription_t *stomp_subscription_find(const stomp_session_t *session, const char *id,
                                              const char *destination, GError **error);

/* Sends arrivals for as long as the connection has room. */
void stomp_deliver(stomp_session_t *session);

#endif
