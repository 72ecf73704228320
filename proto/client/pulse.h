/* pulse.h - when to ping a hub, and when to give up on one that is silent.
 *
 * Any frame is a sign of life in both directions, so a busy connection carries no pings. */
#ifndef WEIR_PROTO_CLIENT_PULSE_H
#define WEIR_PROTO_CLIENT_PULSE_H

#include "proto/client/core.h"

typedef struct {
    uint32_t lease_ms;
    bool hub_is_alone; /* so nothing is gained by leaving it early */
    uint64_t heard_ms;
    uint64_t sent_ms;
    uint64_t busy_until_ms;  /* by then the hub should be done with our large frames */
    uint64_t verdict_ms;     /* when an unanswered ping is judged; 0 if there is none */
    uint64_t bytes_received; /* the host's count when that wait began */
    bool excused;            /* that wait was prolonged for a stall of our own */
    unsigned timeouts;       /* recent ones, on any connection */
    uint64_t timeout_ms;     /* the time of the last */
} core_pulse_t;

typedef enum {
    CORE_PULSE_STEADY,
    CORE_PULSE_PING,
    CORE_PULSE_SILENT,
} core_pulse_verdict_t;

/* A connection begins. */
void core_pulse_start(core_pulse_t *pulse, uint64_t now_ms);

void core_pulse_heard(core_pulse_t *pulse, uint64_t now_ms);

/* The size of the largest frame among those just sent. */
void core_pulse_sent(core_pulse_t *pulse, size_t largest, uint64_t now_ms);

core_pulse_verdict_t core_pulse_check(core_pulse_t *pulse, const core_host_t *host,
                                      uint64_t now_ms);
uint64_t core_pulse_deadline_ms(const core_pulse_t *pulse);

#endif
