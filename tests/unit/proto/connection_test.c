#include "stage.h"

#include <string.h>

static void pong(stage_t *stage)
{
    hub_reply(stage, &(Wire__Pong)WIRE__PONG__INIT);
}

static void lose(stage_t *stage)
{
    core_connection_lost(stage->client, "cannot be reached", false, stage->now_ms);
}

static uint64_t time_to_give_up(stage_t *stage)
{
    uint64_t start_ms = stage->now_ms;
    while (!strstr(stage_take(stage, stage->sent), "disconnect"))
        stage_wait(stage, 10);
    return stage->now_ms - start_ms;
}

TEST(follows_a_redirect_to_a_hub_that_it_did_not_know)
{
    g_autoptr(stage_t) stage = stage_new();
    CHECK_SENT(stage, "connect a:1; hello session=0");
    hub_redirect(stage, "d:1");
    CHECK_SENT(stage, "disconnect; connect d:1; hello session=0");
    hub_welcome(stage, 1);
    CHECK_HEARD(stage, "connected");
}

TEST(tries_every_hub_at_once_and_then_pauses)
{
    g_autoptr(stage_t) stage = stage_connected();
    for (const char *hub = "bca"; *hub; hub++) {
        g_autofree char *next = g_strdup_printf("disconnect; connect %c:1; hello session=7", *hub);
        lose(stage);
        CHECK_SENT(stage, next);
    }
    lose(stage);
    CHECK_SENT(stage, "disconnect");
    stage_wait(stage, 25);
    CHECK_SENT(stage, "connect b:1; hello session=7");
    CHECK_HEARD(stage, "disconnected");
}

TEST(is_quiet_while_the_whole_cluster_is_down)
{
    g_autoptr(stage_t) stage = stage_connected();
    for (uint64_t end_ms = stage->now_ms + 60000; stage->now_ms < end_ms;) {
        lose(stage);
        stage_wait(stage, MAX(core_deadline_ms(stage->client), stage->now_ms) - stage->now_ms);
    }
    lose(stage);
    CHECK_INT(core_deadline_ms(stage->client) - stage->now_ms, 500);
}

TEST(stays_a_while_with_a_hub_that_knows_no_leader)
{
    g_autoptr(stage_t) stage = stage_new();
    stage_skip(stage);
    hub_redirect(stage, "");
    stage_wait(stage, 1000);
    pong(stage);
    CHECK_SENT(stage, "");
    stage_wait(stage, 500);
    CHECK_SENT(stage, "disconnect; connect b:1; hello session=0");
}

TEST(pings_only_a_quiet_hub)
{
    g_autoptr(stage_t) stage = stage_connected();
    stage->shows_pings = true;
    for (int i = 0; i < 10; i++) {
        stage_wait(stage, 500);
        pong(stage);
    }
    CHECK_SENT(stage, "");
    stage_wait(stage, 700);
    CHECK_SENT(stage, "ping");
}

static void name_hubs(stage_t *stage, size_t count)
{
    Wire__ClusterChanged changed = WIRE__CLUSTER_CHANGED__INIT;
    changed.hubs = (char *[]){"a:1", "b:1"};
    changed.n_hubs = count;
    hub_reply(stage, &changed);
}

TEST(pings_less_for_as_long_as_there_is_no_other_hub)
{
    g_autoptr(stage_t) stage = stage_connected();
    stage->shows_pings = true;
    name_hubs(stage, 1);
    stage_wait(stage, 2499);
    CHECK_SENT(stage, "");
    stage_wait(stage, 1);
    CHECK_SENT(stage, "ping");
    name_hubs(stage, 2);
    stage_wait(stage, 700);
    CHECK_SENT(stage, "ping");
}

TEST(renews_its_lease_while_it_only_listens)
{
    g_autoptr(stage_t) stage = stage_connected();
    stage->shows_pings = true;
    for (int i = 0; i < 16; i++) {
        stage_wait(stage, 500);
        pong(stage);
    }
    CHECK_SENT(stage, "ping");
}

TEST(gives_up_a_silent_hub_and_is_more_patient_with_the_next)
{
    g_autoptr(stage_t) stage = stage_connected();
    CHECK_INT(time_to_give_up(stage), 1900);
    hub_welcome(stage, 2);
    CHECK_INT(time_to_give_up(stage), 3100);
}

TEST(is_patient_while_a_large_frame_leaves)
{
    g_autoptr(stage_t) stage = stage_connected();
    g_autofree char *body = g_strnfill(20 << 20, 'x');
    user_put(stage, weir_stream_new(stage->client, NULL), body, true);
    CU_ASSERT(time_to_give_up(stage) > 5000);
}

TEST(is_patient_with_a_ping_that_waits_behind_a_large_frame)
{
    g_autoptr(stage_t) stage = stage_connected();
    g_autofree char *body = g_strnfill(20 << 20, 'x');
    user_put(stage, weir_stream_new(stage->client, NULL), body, true);
    stage->now_ms += 800;
    CU_ASSERT(time_to_give_up(stage) > 5000);
}

TEST(is_patient_while_a_large_frame_arrives)
{
    g_autoptr(stage_t) stage = stage_connected();
    for (int second = 0; second < 20; second++) {
        stage->bytes_received += 1 << 20;
        stage_wait(stage, 1000);
    }
    CHECK_SENT(stage, "");
    CU_ASSERT(time_to_give_up(stage) < 3000);
}

TEST(does_not_blame_the_hub_for_its_own_stall)
{
    g_autoptr(stage_t) stage = stage_connected();
    stage_wait(stage, 700);
    stage->now_ms += 10000;
    CHECK_SENT(stage, "");
    pong(stage);
    stage_wait(stage, 1000);
    CHECK_SENT(stage, "");
}

TEST(reports_a_rejection_once_and_keeps_trying)
{
    g_autoptr(stage_t) stage = stage_new();
    for (int i = 0; i < 6; i++) {
        stage_wait(stage, 500);
        CHECK_CONTAINS(stage_take(stage, stage->sent), "connect");
        core_connection_lost(stage->client, "rejects the secret", true, stage->now_ms);
    }
    CHECK_HEARD(stage, "rejected");
}

TEST(leaves_a_peer_that_is_no_hub)
{
    g_autoptr(stage_t) stage = stage_connected();
    g_autoptr(GBytes) frame = g_bytes_new_static("\xff\xff\xff", 3);
    core_receive(stage->client, frame, stage->now_ms);
    CHECK_SENT(stage, "disconnect; connect b:1; hello session=7");
}

TEST(runs_no_callback_after_its_goodbye)
{
    g_autoptr(stage_t) stage = stage_connected();
    user_put(stage, weir_stream_new(stage->client, NULL), "a", true);
    core_say_goodbye(stage->client);
    CHECK_SENT(stage, "open 1; commit 1.1 put=a; goodbye");
    hub_confirm(stage, 1, 1);
    CU_ASSERT(weir_client_is_connected(stage->client));
    hub_reply(stage, &(Wire__Expired)WIRE__EXPIRED__INIT);
    CU_ASSERT(!weir_client_is_connected(stage->client));
    CHECK_HEARD(stage, "");
}
