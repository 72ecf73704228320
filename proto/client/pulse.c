#include "proto/client/pulse.h"

#include "proto/protocol.h"

#define QUIET_MS 700u
#define QUIET_ALONE_MS 2500u
#define PATIENCE_MS 1200u
#define MOST_DOUBLINGS 3u
#define FORGIVEN_AFTER_MS 30000u
#define OWN_STALL_MS 200u
#define PINGS_PER_LEASE 4u
#define SLOWEST_BYTES_PER_MS (5u << 10)

void core_pulse_start(core_pulse_t *pulse, uint64_t now_ms)
{
    pulse->heard_ms = now_ms;
    pulse->sent_ms = now_ms;
    pulse->busy_until_ms = 0;
    pulse->verdict_ms = 0;
}

/* A mere answer does not forgive time-outs: a hub that is too slow for some work would be left
 * again at the same point, for ever. */
void core_pulse_heard(core_pulse_t *pulse, uint64_t now_ms)
{
    pulse->heard_ms = now_ms;
    pulse->verdict_ms = 0;
    if (now_ms >= pulse->timeout_ms + FORGIVEN_AFTER_MS)
        pulse->timeouts = 0;
}

void core_pulse_sent(core_pulse_t *pulse, size_t largest, uint64_t now_ms)
{
    pulse->sent_ms = now_ms;
    if (largest <= 2 * PROTOCOL_FRAME_BYTES)
        return;
    pulse->busy_until_ms = MAX(pulse->busy_until_ms, now_ms + largest / SLOWEST_BYTES_PER_MS);
    /* Packing the frame may have taken long enough for a ping, which now waits behind it. */
    if (pulse->verdict_ms)
        pulse->verdict_ms = MAX(pulse->verdict_ms, pulse->busy_until_ms + PATIENCE_MS);
}

static uint64_t count_received(const core_host_t *host)
{
    return host->bytes_received ? host->bytes_received(host->context) : 0;
}

static void begin_waiting(core_pulse_t *pulse, const core_host_t *host, uint64_t now_ms)
{
    uint64_t patience_ms = PATIENCE_MS << MIN(pulse->timeouts, MOST_DOUBLINGS);
    pulse->verdict_ms = MAX(now_ms, pulse->busy_until_ms) + patience_ms;
    pulse->bytes_received = count_received(host);
    pulse->excused = false;
}

static bool is_silent(core_pulse_t *pulse, const core_host_t *host, uint64_t now_ms)
{
    if (count_received(host) != pulse->bytes_received) {
        begin_waiting(pulse, host, now_ms);
        return false;
    }
    /* If this process stood still, its ping may not even have left. */
    if (now_ms >= pulse->verdict_ms + OWN_STALL_MS && !pulse->excused) {
        pulse->verdict_ms = now_ms + QUIET_MS;
        pulse->excused = true;
        return false;
    }
    pulse->timeouts++;
    pulse->timeout_ms = now_ms;
    return true;
}

static uint64_t renewal_ms(const core_pulse_t *pulse)
{
    return pulse->sent_ms + pulse->lease_ms / PINGS_PER_LEASE;
}

static uint64_t suspicion_ms(const core_pulse_t *pulse)
{
    uint64_t quiet_ms = pulse->hub_is_alone ? QUIET_ALONE_MS : QUIET_MS;
    return pulse->verdict_ms ? pulse->verdict_ms : pulse->heard_ms + quiet_ms;
}

core_pulse_verdict_t core_pulse_check(core_pulse_t *pulse, const core_host_t *host, uint64_t now_ms)
{
    if (now_ms >= suspicion_ms(pulse)) {
        if (!pulse->verdict_ms) {
            begin_waiting(pulse, host, now_ms);
            return CORE_PULSE_PING;
        }
        if (is_silent(pulse, host, now_ms))
            return CORE_PULSE_SILENT;
    }
    return now_ms >= renewal_ms(pulse) ? CORE_PULSE_PING : CORE_PULSE_STEADY;
}

uint64_t core_pulse_deadline_ms(const core_pulse_t *pulse)
{
    return MIN(suspicion_ms(pulse), renewal_ms(pulse));
}
