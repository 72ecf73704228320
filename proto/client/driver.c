#include "proto/client/driver.h"

#include "proto/client/client.h"
#include "proto/client/connection.h"
#include "proto/client/error.h"
#include "proto/profile.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/timerfd.h>
#include <unistd.h>
#include <zmq.h>

/* A leader that another hub follows has its majority, and may only be busy, as with a large unit.
 * It gets this many times the timeout. */
#define EXCUSED_LIMITS 6u
#define DEFAULT_TIMEOUT_MS 5000u
#define GOODBYE_MS 1000u
/* A turn ends after either, so that the user answers some deliveries while more are on their way.
 */
#define FRAMES_PER_TURN 16
#define BYTES_PER_TURN (64u << 10)

typedef struct {
    profile_t *profile;
    char *home; /* where the profile is; NULL if it is in no file */
    void *zmq;
    int epoll; /* over the bell, the timer and the connection */
    int bell;  /* for what is due at once: a timer would cost an interrupt */
    bool ringing;
    int timer;
    uint64_t timer_ms;
    core_connection_t *connection;
    bool processing;
    uint64_t waited_ms;  /* by blocking calls, since there last was a leader */
    uint64_t excused_ms; /* likewise, for the Welcome of a leader that a hub has named */
} driver_t;

static driver_t *driver_of(const weir_client_t *client)
{
    return client->host.context;
}

uint64_t core_driver_now_ms(void)
{
    return (uint64_t)(g_get_monotonic_time() / G_TIME_SPAN_MILLISECOND);
}

/* Setting the timer also makes it unreadable until then. */
static void set_timer(driver_t *driver, uint64_t time_ms)
{
    struct itimerspec when = {.it_value = {.tv_sec = (time_t)(time_ms / 1000),
                                           .tv_nsec = (long)(time_ms % 1000) * 1000000}};
    timerfd_settime(driver->timer, TFD_TIMER_ABSTIME, &when, NULL);
    driver->timer_ms = time_ms;
}

static void set_ringing(driver_t *driver, bool ringing)
{
    if (ringing && !driver->ringing)
        eventfd_write(driver->bell, 1);
    else if (!ringing && driver->ringing)
        eventfd_read(driver->bell, &(eventfd_t){0});
    driver->ringing = ringing;
}

/* ---- The host ---- */

static void host_connect(void *context, const char *address)
{
    driver_t *driver = context;
    driver->connection = core_connection_new(driver->zmq, driver->epoll, address, driver->profile);
}

static void host_disconnect(void *context)
{
    driver_t *driver = context;
    g_clear_pointer(&driver->connection, core_connection_free);
}

static void host_send(void *context, GBytes *frame)
{
    core_connection_send(((driver_t *)context)->connection, frame);
}

static void host_fill_random(void *context G_GNUC_UNUSED, void *buffer, size_t size)
{
    arc4random_buf(buffer, size);
}

static void host_wake(void *context)
{
    driver_t *driver = context;
    if (!driver->processing)
        set_ringing(driver, true);
}

static uint64_t host_bytes_received(void *context)
{
    return core_connection_bytes_received(((driver_t *)context)->connection);
}

static void host_keep_hubs(void *context, const char *const *hubs)
{
    driver_t *driver = context;
    if (!driver->home || g_strv_equal(hubs, (const char *const *)driver->profile->hubs))
        return;
    g_strfreev(driver->profile->hubs);
    driver->profile->hubs = g_strdupv((char **)hubs);
    profile_update_hubs(driver->profile, driver->home);
}

/* ---- Turns ---- */

static void read_connection(weir_client_t *client, driver_t *driver)
{
    size_t bytes = 0;
    for (int i = 0; i < FRAMES_PER_TURN && bytes < BYTES_PER_TURN && driver->connection; i++) {
        g_autoptr(GBytes) frame = core_connection_receive(driver->connection);
        if (frame) {
            bytes += g_bytes_get_size(frame);
            core_receive(client, frame, core_driver_now_ms());
            continue;
        }
        bool rejected = false;
        g_autofree char *loss = g_strdup(core_connection_loss(driver->connection, &rejected));
        if (loss)
            core_connection_lost(client, loss, rejected, core_driver_now_ms());
        return;
    }
}

/* A deadline that has moved away is left to ring early, which spares a busy client a system call
 * in each turn. */
static void plan_next_turn(weir_client_t *client, driver_t *driver)
{
    bool has_news = driver->connection && core_connection_has_news(driver->connection);
    uint64_t deadline_ms = core_deadline_ms(client);
    uint64_t now_ms = core_driver_now_ms();
    set_ringing(driver, has_news || deadline_ms <= now_ms);
    if (!driver->ringing && (deadline_ms < driver->timer_ms || driver->timer_ms <= now_ms))
        set_timer(driver, deadline_ms);
}

void weir_client_process(weir_client_t *client)
{
    driver_t *driver = driver_of(client);
    g_assert(!driver->processing);
    driver->processing = true;
    read_connection(client, driver);
    core_run(client, core_driver_now_ms());
    driver->processing = false;
    if (weir_client_is_connected(client))
        driver->waited_ms = driver->excused_ms = 0;
    plan_next_turn(client, driver);
}

int weir_client_fd(const weir_client_t *client)
{
    return driver_of(client)->epoll;
}

static void sleep_and_process(weir_client_t *client, int timeout_ms)
{
    struct pollfd ready = {.fd = weir_client_fd(client), .events = POLLIN};
    if (timeout_ms != 0)
        poll(&ready, 1, timeout_ms);
    weir_client_process(client);
}

static bool give_up(weir_client_t *client, uint64_t limit_ms, weir_error_t *error)
{
    driver_t *driver = driver_of(client);
    uint64_t excused_ms = driver->excused_ms;
    driver->waited_ms = driver->excused_ms = 0;
    if (excused_ms >= EXCUSED_LIMITS * limit_ms)
        return core_fail(error, core_error(WEIR_UNAVAILABLE,
                                           "the leader is too busy or cannot be reached from here: "
                                           "it has not answered in %g s, and %s",
                                           (double)(EXCUSED_LIMITS * limit_ms) / 1000,
                                           client->trouble.text));
    return core_fail(error, core_error(WEIR_UNAVAILABLE,
                                       "no majority of the cluster's hubs is up and reachable: no "
                                       "leader was found in %g s, and %s",
                                       (double)limit_ms / 1000, client->trouble.text));
}

bool core_driver_wait(weir_client_t *client, int timeout_ms, weir_error_t *error)
{
    driver_t *driver = driver_of(client);
    if (weir_client_is_connected(client)) {
        sleep_and_process(client, timeout_ms);
        return true;
    }

    uint64_t limit_ms =
        client->options.timeout_ms ? client->options.timeout_ms : DEFAULT_TIMEOUT_MS;
    int left_ms = (int)MIN(limit_ms - driver->waited_ms, INT_MAX);
    int sleep_ms = timeout_ms < 0 ? left_ms : MIN(timeout_ms, left_ms);
    uint64_t start_ms = core_driver_now_ms();
    bool is_excused =
        client->state == CORE_GREETING && client->route.on_good_word && !client->move_on_ms;
    sleep_and_process(client, sleep_ms);
    if (weir_client_is_connected(client))
        return true;
    if (core_route_is_barred(&client->route) && client->state == CORE_WAITING)
        return core_fail(error, client->trouble);
    *(is_excused ? &driver->excused_ms : &driver->waited_ms) += core_driver_now_ms() - start_ms;
    return (driver->waited_ms < limit_ms && driver->excused_ms < EXCUSED_LIMITS * limit_ms) ||
           give_up(client, limit_ms, error);
}

/* ---- Lifetime ---- */

static void driver_free(driver_t *driver)
{
    host_disconnect(driver);
    while (driver->zmq && zmq_ctx_term(driver->zmq) != 0 && zmq_errno() == EINTR)
        continue;
    if (driver->bell >= 0)
        close(driver->bell);
    if (driver->timer >= 0)
        close(driver->timer);
    if (driver->epoll >= 0)
        close(driver->epoll);
    profile_free(driver->profile);
    g_free(driver->home);
    g_free(driver);
}

static driver_t *driver_new(profile_t **profile, weir_error_t *error)
{
    driver_t *driver = g_new(driver_t, 1);
    *driver = (driver_t){
        .profile = g_steal_pointer(profile),
        .zmq = zmq_ctx_new(),
        .epoll = epoll_create1(EPOLL_CLOEXEC),
        .bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
        .timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK),
    };
    struct epoll_event event = {.events = EPOLLIN};
    if (!driver->zmq || driver->epoll < 0 || driver->bell < 0 || driver->timer < 0 ||
        epoll_ctl(driver->epoll, EPOLL_CTL_ADD, driver->bell, &event) != 0 ||
        epoll_ctl(driver->epoll, EPOLL_CTL_ADD, driver->timer, &event) != 0) {
        core_fail(error,
                  core_error(WEIR_UNAVAILABLE, "cannot make a client: %s", g_strerror(errno)));
        driver_free(driver);
        return NULL;
    }
    set_ringing(driver, true);
    return driver;
}

weir_client_t *weir_client_new(const weir_options_t *options, weir_error_t *error)
{
    weir_options_t wanted = options ? *options : (weir_options_t){0};
    g_autoptr(GError) cause = NULL;
    profile_t *profile = profile_read(wanted.home, &cause);
    if (!profile) {
        core_fail(error, core_error(WEIR_INVALID, "%s", cause->message));
        return NULL;
    }
    weir_client_t *client = core_driver_new_client(&profile, wanted, error);
    if (client)
        driver_of(client)->home = g_canonicalize_filename(profile_home(wanted.home), NULL);
    return client;
}

weir_client_t *core_driver_new_client(profile_t **profile, weir_options_t wanted,
                                      weir_error_t *error)
{
    driver_t *driver = driver_new(profile, error);
    if (!driver)
        return NULL;

    g_autofree char *name = g_strdup_printf("%s[%d]", program_invocation_short_name, getpid());
    if (!wanted.name)
        wanted.name = name;
    const core_host_t host = {
        .connect = host_connect,
        .disconnect = host_disconnect,
        .send = host_send,
        .fill_random = host_fill_random,
        .wake = host_wake,
        .bytes_received = host_bytes_received,
        .keep_hubs = host_keep_hubs,
        .context = driver,
    };
    return core_new(&wanted, (const char *const *)driver->profile->hubs, &host);
}

void weir_client_free(weir_client_t *client)
{
    if (!client)
        return;
    driver_t *driver = driver_of(client);
    core_say_goodbye(client);
    uint64_t deadline_ms = core_driver_now_ms() + GOODBYE_MS;
    for (uint64_t now_ms = core_driver_now_ms();
         weir_client_is_connected(client) && now_ms < deadline_ms; now_ms = core_driver_now_ms())
        sleep_and_process(client, (int)(deadline_ms - now_ms));
    core_free(client);
    driver_free(driver);
}
