#include "base/socket_watch.h"

/* One busy socket then leaves the loop to timers and other sockets. */
#define BURST_MESSAGES 256

struct socket_watch {
    void *socket;
    socket_listener_t listener;
    watch_t *signal;
    alarm_t *look;
    bool look_is_due;
    bool paused;
};

static int get_option(void *socket, int option)
{
    int value = 0;
    size_t size = sizeof value;
    zmq_getsockopt(socket, option, &value, &size);
    return value;
}

void socket_set_option(void *socket, int option, int value)
{
    zmq_setsockopt(socket, option, &value, sizeof value);
}

/* A message's frames arrive together. Those past the limit overwrite the last slot. */
static size_t receive_frames(void *socket, zmq_msg_t frames[SOCKET_WATCH_MAX_FRAMES])
{
    for (size_t count = 0;; count++) {
        zmq_msg_t *frame = &frames[MIN(count, SOCKET_WATCH_MAX_FRAMES - 1)];
        if (count < SOCKET_WATCH_MAX_FRAMES)
            zmq_msg_init(frame);
        if (zmq_msg_recv(frame, socket, ZMQ_DONTWAIT) < 0)
            return count;
        if (!zmq_msg_more(frame))
            return count + 1;
    }
}

static bool receive_message(socket_watch_t *watch)
{
    zmq_msg_t frames[SOCKET_WATCH_MAX_FRAMES];
    size_t count = receive_frames(watch->socket, frames);
    if (count > 0 && count <= SOCKET_WATCH_MAX_FRAMES)
        watch->listener.on_message(watch->listener.context, frames, count);
    for (size_t i = 0; i < MIN(count, SOCKET_WATCH_MAX_FRAMES); i++)
        zmq_msg_close(&frames[i]);
    return count > 0;
}

static void receive_burst(void *context)
{
    socket_watch_t *watch = context;
    watch->look_is_due = true;
    size_t received = 0;
    while (received < BURST_MESSAGES && !watch->paused && receive_message(watch))
        received++;
    if (received > 0 && watch->listener.on_burst_end)
        watch->listener.on_burst_end(watch->listener.context);
    watch->look_is_due = false;

    /* Asking also clears the descriptor, so it comes last, and happens while paused too. */
    if (get_option(watch->socket, ZMQ_EVENTS) & ZMQ_POLLIN)
        socket_watch_look_again(watch);
}

socket_watch_t *socket_watch_new(loop_t *loop, void *socket, const socket_listener_t *listener)
{
    socket_watch_t *watch = g_new0(socket_watch_t, 1);
    watch->socket = socket;
    watch->listener = *listener;
    watch->signal = watch_readable(loop, get_option(socket, ZMQ_FD), receive_burst, watch);
    watch->look = alarm_new(loop, receive_burst, watch);
    socket_set_option(socket, ZMQ_LINGER, 0);
    socket_watch_look_again(watch);
    return watch;
}

void socket_watch_free(socket_watch_t *watch)
{
    if (!watch)
        return;
    alarm_free(watch->look);
    watch_free(watch->signal);
    zmq_close(watch->socket);
    g_free(watch);
}

void socket_watch_look_again(socket_watch_t *watch)
{
    if (watch->look_is_due || watch->paused)
        return;
    watch->look_is_due = true;
    alarm_after(watch->look, 0);
}

void socket_watch_pause(socket_watch_t *watch, bool paused)
{
    watch->paused = paused;
    socket_watch_look_again(watch);
}
