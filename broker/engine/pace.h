/* pace.h - how many deliveries an instance asks to have waiting.
 *
 * Enough that a fast flow never waits for the network, and so few that a slow one leaves a short
 * backlog to the other brokers: about PACE_AHEAD_US of work. It starts at one, and returns to one
 * after a refusal, because a refusal wastes all that was run behind it. */
#ifndef WEIR_ENGINE_PACE_H
#define WEIR_ENGINE_PACE_H

#include <stdint.h>

#define PACE_AHEAD_US 100000u
#define PACE_MAX_WINDOW 512u

/* All zeroes is the start. */
typedef struct {
    uint64_t mean_run_us;
    uint32_t settled; /* since the last refusal, up to the largest window */
} pace_t;

void pace_note_settled(pace_t *pace, uint64_t run_us);
void pace_note_refusal(pace_t *pace);

/* At least 1. */
uint32_t pace_window(const pace_t *pace);

#endif
