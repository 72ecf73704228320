/* decoder.h - bytes to frames, wherever they are split. It looks at each byte once or twice, and
 * takes memory only in proportion to the bytes that have come. */
#ifndef WEIR_GATEWAY_STOMP_DECODER_H
#define WEIR_GATEWAY_STOMP_DECODER_H

#include "gateway/stomp/frame.h"

#include <weir.h>

#define STOMP_MAX_LINE_BYTES 10240
#define STOMP_MAX_HEADERS 1000

typedef enum {
    STOMP_BETWEEN_FRAMES,
    STOMP_IN_COMMAND,
    STOMP_IN_HEADERS,
    STOMP_IN_COUNTED_BODY,
    STOMP_IN_BODY,
} stomp_decoder_state_t;

/* Starts zeroed. */
typedef struct {
    stomp_version_t version; /* may be changed between frames */
    stomp_decoder_state_t state;
    stomp_frame_t *frame; /* what there is of it, once its command is known */

    /* Private. */
    GString *line;
    size_t header_count;
    size_t content_length;
} stomp_decoder_t;

void stomp_decoder_clear(stomp_decoder_t *decoder);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(stomp_decoder_t, stomp_decoder_clear)

/* Advances the input to the end of the next frame, and sets `frame`; or else to its own end. After
 * an error the decoder can only be cleared. */
bool stomp_decoder_feed(stomp_decoder_t *decoder, weir_bytes_t *input, stomp_frame_t **frame,
                        GError **error);

#endif
