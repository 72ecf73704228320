#include "base/connection.h"

#include "base/tls/cipher.h"

#include <errno.h>
#include <event2/buffer.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#define READ_BYTES (64u << 10)
#define CONGESTED_BYTES (256u << 10)

struct connection {
    int socket;
    struct event *readable;
    struct event *writable;
    struct evbuffer *input;
    struct evbuffer *output;
    cipher_t *cipher; /* between those two and the socket; NULL without TLS */
    uint64_t heard_ms;
    bool paused;
    bool hung_up;
    bool broken; /* nothing can be sent */
    bool ignoring;
    bool finishing;
    loop_fn *on_change;
    void *context;
};

static void on_readable(evutil_socket_t socket, short what, void *context);

/* While paused, a timer looks for a hang-up. EV_CLOSED would not do: libevent 2.1 does not report a
 * reset to it, and spins. */
static void set_paused(connection_t *connection, bool paused)
{
    static const struct timeval look_every = {.tv_usec = 500000};
    connection->paused = paused;
    connection->heard_ms = loop_now_ms();
    event_del(connection->readable);
    event_assign(connection->readable, event_get_base(connection->readable), connection->socket,
                 paused ? EV_PERSIST : EV_READ | EV_PERSIST, on_readable, connection);
    event_add(connection->readable, paused ? &look_every : NULL);
}

/* What is ready for the socket. */
static struct evbuffer *outgoing(const connection_t *connection)
{
    return connection->cipher ? cipher_sealed(connection->cipher) : connection->output;
}

static void send_some(connection_t *connection)
{
    if (connection->cipher) {
        cipher_seal(connection->cipher, connection->output);
        if (connection->finishing && evbuffer_get_length(connection->output) == 0)
            cipher_close(connection->cipher);
    }
    struct evbuffer *ready = outgoing(connection);
    if (evbuffer_get_length(ready) > 0 && evbuffer_write(ready, connection->socket) < 0 &&
        errno != EAGAIN && errno != EINTR) {
        connection->broken = true;
        evbuffer_drain(ready, evbuffer_get_length(ready));
        evbuffer_drain(connection->output, evbuffer_get_length(connection->output));
    }
    if (connection_unsent_bytes(connection) > 0)
        event_add(connection->writable, NULL);
}

/* The handshake's answers go at once: an alert must be out before the owner hears of the end. */
static void decipher(connection_t *connection, const char *bytes, size_t size)
{
    connection->hung_up = !cipher_open(connection->cipher, bytes, size, connection->input);
    if (connection->ignoring)
        evbuffer_drain(connection->input, evbuffer_get_length(connection->input));
    if (evbuffer_get_length(outgoing(connection)) > 0) {
        event_active(connection->writable, EV_WRITE, 0);
        send_some(connection);
    }
}

/* False if nothing came, or nothing more will. */
static bool read_once(connection_t *connection)
{
    char bytes[READ_BYTES];
    ssize_t size = recv(connection->socket, bytes, sizeof bytes, 0);
    if (size <= 0) {
        connection->hung_up = size == 0 || (errno != EAGAIN && errno != EINTR);
        return false;
    }
    connection->heard_ms = loop_now_ms();
    if (connection->cipher)
        decipher(connection, bytes, (size_t)size);
    else if (!connection->ignoring)
        evbuffer_add(connection->input, bytes, (size_t)size);
    return !connection->hung_up;
}

static void read_rest_if_hung_up(connection_t *connection)
{
    struct pollfd probe = {.fd = connection->socket, .events = POLLRDHUP};
    bool more = poll(&probe, 1, 0) > 0;
    while (more)
        more = read_once(connection);
}

static void on_readable(G_GNUC_UNUSED evutil_socket_t socket, G_GNUC_UNUSED short what,
                        void *context)
{
    connection_t *connection = context;
    if (connection->paused)
        read_rest_if_hung_up(connection);
    else if (evbuffer_get_length(connection->input) >= READ_BYTES)
        set_paused(connection, true);
    else
        read_once(connection);
    if (connection->hung_up)
        event_del(connection->readable);
    connection->on_change(connection->context);
}

/* A failed write is no hang-up yet: what the peer sent before it left is still to be read. */
static void on_writable(evutil_socket_t socket, G_GNUC_UNUSED short what, void *context)
{
    connection_t *connection = context;
    send_some(connection);
    if (connection->finishing && connection_unsent_bytes(connection) == 0)
        shutdown(socket, SHUT_WR);
    connection->on_change(connection->context);
}

connection_t *connection_new(loop_t *loop, accepted_t accepted, loop_fn *on_change, void *context)
{
    const int socket = accepted.socket;
    const int on = 1;
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    setsockopt(socket, SOL_SOCKET, SO_KEEPALIVE, &on, sizeof on);

    connection_t *connection = g_new(connection_t, 1);
    *connection = (connection_t){
        .socket = socket,
        .readable = event_new(loop_events(loop), socket, EV_READ, on_readable, connection),
        .writable = event_new(loop_events(loop), socket, EV_WRITE, on_writable, connection),
        .input = evbuffer_new(),
        .output = evbuffer_new(),
        .cipher = accepted.tls ? cipher_new(accepted.tls) : NULL,
        .on_change = on_change,
        .context = context,
    };
    set_paused(connection, false);
    return connection;
}

void connection_free(connection_t *connection)
{
    event_free(connection->readable);
    event_free(connection->writable);
    evbuffer_free(connection->input);
    evbuffer_free(connection->output);
    g_clear_pointer(&connection->cipher, cipher_free);
    close(connection->socket);
    g_free(connection);
}

char *connection_peer_host(const connection_t *connection)
{
    struct sockaddr_storage peer;
    socklen_t size = sizeof peer;
    char host[NI_MAXHOST] = "";
    if (getpeername(connection->socket, (struct sockaddr *)&peer, &size) == 0)
        getnameinfo((struct sockaddr *)&peer, size, host, sizeof host, NULL, 0, NI_NUMERICHOST);
    return g_strdup(host);
}

weir_bytes_t connection_peek(const connection_t *connection)
{
    size_t size = evbuffer_get_contiguous_space(connection->input);
    return (weir_bytes_t){evbuffer_pullup(connection->input, (ev_ssize_t)size), size};
}

void connection_consume(connection_t *connection, size_t size)
{
    evbuffer_drain(connection->input, size);
    if (connection->paused && !connection->hung_up &&
        evbuffer_get_length(connection->input) < READ_BYTES)
        set_paused(connection, false);
}

bool connection_has_hung_up(const connection_t *connection)
{
    return connection->hung_up;
}

bool connection_has_unread(const connection_t *connection)
{
    char byte = 0;
    return recv(connection->socket, &byte, 1, MSG_PEEK) > 0;
}

uint64_t connection_heard_ms(const connection_t *connection)
{
    return connection->paused ? loop_now_ms() : connection->heard_ms;
}

void connection_write(connection_t *connection, const void *data, size_t size)
{
    if (connection->broken || connection->finishing || size == 0)
        return;
    if (connection_unsent_bytes(connection) == 0)
        event_active(connection->writable, EV_WRITE, 0);
    evbuffer_add(connection->output, data, size);
}

size_t connection_unsent_bytes(const connection_t *connection)
{
    return evbuffer_get_length(connection->output) +
           (connection->cipher ? evbuffer_get_length(outgoing(connection)) : 0);
}

bool connection_has_room(const connection_t *connection)
{
    return !connection->broken && !connection->hung_up &&
           connection_unsent_bytes(connection) < CONGESTED_BYTES;
}

void connection_ignore_input(connection_t *connection)
{
    connection->ignoring = true;
    connection_consume(connection, evbuffer_get_length(connection->input));
}

void connection_finish(connection_t *connection)
{
    connection_ignore_input(connection);
    connection->finishing = true;
    event_active(connection->writable, EV_WRITE, 0);
}

bool connection_is_finished(const connection_t *connection)
{
    return connection->finishing && connection->hung_up && connection_unsent_bytes(connection) == 0;
}
