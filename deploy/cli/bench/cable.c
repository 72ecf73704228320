#include "deploy/cli/bench/cable.h"

#include "base/endpoint.h"
#include "proto/digits.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <string.h>
#include <unistd.h>

#define READ_BYTES (256u << 10)
#define CONGESTED_BYTES (512u << 10)
#define MAX_FRAME_BYTES (WEIR_MAX_BODY_BYTES + WEIR_MAX_HEADER_BYTES)

/* The buffers are flat and are used again, where base/connection.h has chains: frames are read
 * where they lie, and a message costs no allocation. */
struct bench_cable {
    const bench_errand_t *errand;
    bench_read_fn *read;
    void *driver;
    struct addrinfo *candidates;
    struct addrinfo *candidate; /* being tried; NULL once one has answered */
    int socket;
    struct event *readable;
    struct event *writable;
    GString *input;
    GString *output;
    size_t written; /* of the output */
};

static void on_readable(evutil_socket_t socket, short what, void *context);
static void on_writable(evutil_socket_t socket, short what, void *context);

static void unplug(bench_cable_t *cable)
{
    g_clear_pointer(&cable->readable, event_free);
    g_clear_pointer(&cable->writable, event_free);
    if (cable->socket >= 0)
        close(cable->socket);
    cable->socket = -1;
}

static void lose(bench_cable_t *cable, const char *cause)
{
    unplug(cable);
    bench_link_lost(cable->errand->link, "%s", cause);
}

/* Tries the candidates from the current one on. `failure` is the errno of the one before. */
static void dial(bench_cable_t *cable, int failure)
{
    for (; cable->candidate; cable->candidate = cable->candidate->ai_next) {
        const struct addrinfo *peer = cable->candidate;
        unplug(cable);
        cable->socket = socket(peer->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
        if (cable->socket >= 0 && (connect(cable->socket, peer->ai_addr, peer->ai_addrlen) == 0 ||
                                   errno == EINPROGRESS)) {
            struct event_base *events = loop_events(cable->errand->loop);
            setsockopt(cable->socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
            cable->readable =
                event_new(events, cable->socket, EV_READ | EV_PERSIST, on_readable, cable);
            cable->writable = event_new(events, cable->socket, EV_WRITE, on_writable, cable);
            event_add(cable->writable, NULL);
            return;
        }
        failure = errno;
    }
    lose(cable, g_strerror(failure));
}

static bool finish_dialling(bench_cable_t *cable)
{
    int failure = 0;
    getsockopt(cable->socket, SOL_SOCKET, SO_ERROR, &failure, &(socklen_t){sizeof failure});
    if (failure) {
        cable->candidate = cable->candidate->ai_next;
        dial(cable, failure);
        return false;
    }
    cable->candidate = NULL;
    event_add(cable->readable, NULL);
    return true;
}

/* A failed write is left for the reader to find, after the broker's last words. */
static void on_writable(evutil_socket_t socket, G_GNUC_UNUSED short what, void *context)
{
    bench_cable_t *cable = context;
    if (cable->candidate && !finish_dialling(cable))
        return;
    bool was_congested = !bench_cable_has_room(cable);
    GString *output = cable->output;
    ssize_t size =
        send(socket, output->str + cable->written, output->len - cable->written, MSG_NOSIGNAL);
    if (size < 0 && errno != EAGAIN && errno != EINTR)
        return;
    cable->written += (size_t)MAX(size, 0);
    if (cable->written >= output->len / 2) {
        g_string_erase(output, 0, (gssize)cable->written);
        cable->written = 0;
    }
    if (output->len > 0)
        event_add(cable->writable, NULL);
    if (was_congested)
        bench_link_has_room(cable->errand->link);
}

static void read_frames(bench_cable_t *cable)
{
    GString *input = cable->input;
    size_t at = 0;
    for (size_t size = 1; size > 0 && at < input->len; at += size)
        size = cable->read(cable->driver, input->str + at, input->len - at);
    if (at > 0)
        g_string_erase(input, 0, (gssize)at);
    if (input->len > MAX_FRAME_BYTES)
        bench_link_failed(cable->errand->link, "it sent a frame of more than 101 MiB");
}

static void on_readable(evutil_socket_t socket, G_GNUC_UNUSED short what, void *context)
{
    bench_cable_t *cable = context;
    size_t held = cable->input->len;
    g_string_set_size(cable->input, held + READ_BYTES);
    ssize_t size = recv(socket, cable->input->str + held, READ_BYTES, 0);
    int failure = errno;
    g_string_truncate(cable->input, held + (size_t)MAX(size, 0));
    if (size > 0)
        read_frames(cable);
    else if (size == 0)
        lose(cable, "it closed the connection");
    else if (failure != EAGAIN && failure != EINTR)
        lose(cable, g_strerror(failure));
}

bench_cable_t *bench_cable_new(const bench_errand_t *errand, bench_read_fn *read, void *driver)
{
    bench_cable_t *cable = g_new(bench_cable_t, 1);
    *cable = (bench_cable_t){
        .errand = errand,
        .read = read,
        .driver = driver,
        .socket = -1,
        .input = g_string_new(NULL),
        .output = g_string_new(NULL),
    };
    g_autofree char *host = NULL;
    uint16_t port = 0;
    endpoint_parse(errand->address, &host, &port, NULL);
    g_autofree char *service = g_strdup_printf("%u", port);
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM};
    int failure = getaddrinfo(host, service, &hints, &cable->candidates);
    cable->candidate = cable->candidates;
    if (failure)
        lose(cable, gai_strerror(failure));
    else
        dial(cable, 0);
    return cable;
}

void bench_cable_free(bench_cable_t *cable)
{
    unplug(cable);
    g_clear_pointer(&cable->candidates, freeaddrinfo);
    g_string_free(cable->input, true);
    g_string_free(cable->output, true);
    g_free(cable);
}

void bench_cable_write(bench_cable_t *cable, const void *data, size_t size)
{
    if (size == 0 || !cable->writable)
        return;
    if (cable->output->len == 0 && !cable->candidate)
        event_active(cable->writable, EV_WRITE, 0);
    g_string_append_len(cable->output, data, (gssize)size);
}

void bench_cable_write_text(bench_cable_t *cable, const char *text)
{
    bench_cable_write(cable, text, strlen(text));
}

void bench_cable_write_number(bench_cable_t *cable, uint64_t number)
{
    bench_cable_write_text(cable, digits_of_unsigned(&(digits_t){0}, number));
}

bool bench_cable_has_room(const bench_cable_t *cable)
{
    return cable->output->len - cable->written < CONGESTED_BYTES;
}
