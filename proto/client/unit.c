#include "proto/client/unit.h"

#include "proto/address.h"
#include "proto/client/error.h"
#include "proto/convert.h"
#include "proto/wire.h"

#include <sodium.h>
#include <string.h>

#define HIGHEST_PRIORITY 9
#define LONGEST_REASON_BYTES 4096u

/* More than the token, tags and lengths that a settlement gains when it is packed. */
#define SETTLEMENT_OVERHEAD_BYTES 64u

weir_unit_t *weir_unit_new(void)
{
    weir_unit_t *unit = g_new0(weir_unit_t, 1);
    unit->bytes = g_byte_array_new();
    return unit;
}

void weir_unit_free(weir_unit_t *unit)
{
    if (!unit)
        return;
    g_byte_array_unref(unit->bytes);
    g_clear_pointer(&unit->settlements, g_array_unref);
    g_free(unit->fault);
    g_free(unit);
}

size_t weir_unit_size(const weir_unit_t *unit)
{
    return unit->bytes->len + unit->unpacked_size;
}

bool core_check_size(const char *what, size_t size, size_t limit, weir_error_t **fault)
{
    if (size > limit)
        core_error_keep(fault, core_error(WEIR_TOO_LARGE, "%s has %zu bytes, and the limit is %zu",
                                          what, size, limit));
    return size <= limit;
}

static bool refuse_address(const char *address, const char *why, weir_error_t **fault)
{
    core_error_keep(fault, core_error(WEIR_INVALID, "the destination '%.100s' %s", address, why));
    return false;
}

bool core_check_address(const char *address, weir_error_t **fault)
{
    const char *why = address_fault(address);
    return !why || refuse_address(address, why, fault);
}

static bool has_room(weir_unit_t *unit, size_t size)
{
    return !unit->fault && core_check_size("the unit of work", weir_unit_size(unit) + size,
                                           WEIR_MAX_UNIT_BYTES, &unit->fault);
}

static void add_part(weir_unit_t *unit, const Wire__Unit *part, bool durable)
{
    size_t size = wire__unit__get_packed_size(part);
    if (!has_room(unit, size))
        return;
    wire_append_sized(unit->bytes, part, size);
    unit->durable |= durable;
    unit->outcome_matters = true;
}

/* ---- Puts ---- */

static bool check_put(const Wire__Put *put, weir_error_t **fault)
{
    const Wire__Header *header = put->header;
    if (!core_check_address(put->destination, fault))
        return false;
    if (address_is_pattern(address_name(put->destination)))
        return refuse_address(put->destination, "has a wildcard, which only a consumer may use",
                              fault);
    if (header->priority > HIGHEST_PRIORITY) {
        core_error_keep(fault,
                        core_error(WEIR_INVALID, "the priority %u is above 9", header->priority));
        return false;
    }
    return core_check_size("the body", put->body.len, WEIR_MAX_BODY_BYTES, fault) &&
           core_check_size("the message id", header->id.len, WEIR_MAX_NAME_BYTES, fault) &&
           core_check_size("the correlation id", header->correlation_id.len, WEIR_MAX_NAME_BYTES,
                           fault) &&
           core_check_size("the group", strlen(header->group), WEIR_MAX_NAME_BYTES, fault) &&
           core_check_size("the unique id", put->unique_id.len, WEIR_MAX_NAME_BYTES, fault) &&
           core_check_size("the message's header", wire__header__get_packed_size(header),
                           WEIR_MAX_HEADER_BYTES, fault);
}

/* Counting up from a random start costs a batch one system call, and not one for each message. */
static ProtobufCBinaryData next_message_id(weir_unit_t *unit, char *digits, size_t size)
{
    if (unit->has_id)
        sodium_increment(unit->id, sizeof unit->id);
    else
        arc4random_buf(unit->id, sizeof unit->id);
    unit->has_id = true;
    sodium_bin2hex(digits, size, unit->id, sizeof unit->id);
    return (ProtobufCBinaryData){size - 1, (uint8_t *)digits};
}

static void add_put(weir_unit_t *unit, Wire__Put *put)
{
    Wire__Unit part = WIRE__UNIT__INIT;
    part.n_puts = 1;
    part.puts = &put;
    bool scheduled = put->header->delivery_time_ms != 0 || put->repeats != 0;
    bool was_sound = !unit->fault;
    unit->puts++;
    if (check_put(put, &unit->fault))
        add_part(unit, &part, put->header->persistent || put->retain || scheduled);
    else if (was_sound)
        unit->fault->put = unit->puts;
}

void weir_unit_put(weir_unit_t *unit, const char *destination, const weir_message_t *message,
                   const weir_put_options_t *options)
{
    char id[2 * sizeof unit->id + 1];
    Wire__Header header = convert_message_to_header(message);
    if (header.id.len == 0)
        header.id = next_message_id(unit, id, sizeof id);
    if (header.timestamp_ms == 0)
        header.timestamp_ms = g_get_real_time() / G_TIME_SPAN_MILLISECOND;

    g_autofree char *address = address_complete(destination);
    Wire__Put put = WIRE__PUT__INIT;
    put.destination = address;
    put.header = &header;
    put.body = wire_from_bytes(message->body);
    if (options) {
        put.unique_id = wire_from_bytes(options->unique_id);
        put.retain = options->retain;
        put.origin = wire_from_bytes(options->origin);
        put.repeats = options->repeats;
        put.period_ms = options->period_ms;
    }
    add_put(unit, &put);
    convert_clear_header(&header);
}

/* ---- Settlements ---- */

static void clear_settlement(void *item)
{
    core_settlement_t *settlement = item;
    g_free(settlement->reason);
    g_bytes_unref(settlement->memo);
    g_free(settlement->destination);
    g_bytes_unref(settlement->body);
}

static size_t text_size(const char *text)
{
    return text ? strlen(text) : 0;
}

static void add_settlement(weir_unit_t *unit, core_settlement_t settlement)
{
    size_t size = SETTLEMENT_OVERHEAD_BYTES + text_size(settlement.reason) +
                  text_size(settlement.destination) + wire_from_gbytes(settlement.body).len;
    if (!has_room(unit, size)) {
        clear_settlement(&settlement);
        return;
    }
    if (!unit->settlements) {
        unit->settlements = g_array_new(false, false, sizeof settlement);
        g_array_set_clear_func(unit->settlements, clear_settlement);
    }
    g_array_append_val(unit->settlements, settlement);
    unit->unpacked_size += size;
}

void weir_unit_settle(weir_unit_t *unit, uint64_t tag, weir_outcome_t outcome, const char *reason)
{
    core_settlement_t settlement = {.tag = tag, .outcome = (Wire__Outcome)outcome};
    if (reason)
        settlement.reason =
            g_utf8_make_valid(reason, (gssize)strnlen(reason, LONGEST_REASON_BYTES));
    add_settlement(unit, settlement);
}

void weir_unit_leave_memo(weir_unit_t *unit, weir_bytes_t memo)
{
    if (!core_check_size("the memo", memo.size, WEIR_MAX_MEMO_BYTES, &unit->fault) ||
        !unit->settlements || !has_room(unit, memo.size))
        return;
    core_settlement_t *last =
        &g_array_index(unit->settlements, core_settlement_t, unit->settlements->len - 1);
    g_bytes_unref(last->memo);
    last->memo = g_bytes_new(memo.data, memo.size);
    unit->unpacked_size += memo.size;
}

void weir_unit_move(weir_unit_t *unit, uint64_t tag, const char *destination,
                    const weir_bytes_t *body)
{
    g_autofree char *address = destination ? address_complete(destination) : NULL;
    if (address && !core_check_address(address, &unit->fault))
        return;
    if (body && !core_check_size("the body", body->size, WEIR_MAX_BODY_BYTES, &unit->fault))
        return;
    add_settlement(unit, (core_settlement_t){
                             .tag = tag,
                             .outcome = WIRE__OUTCOME__OUTCOME_MOVE,
                             .destination = g_steal_pointer(&address),
                             .body = body ? g_bytes_new(body->data, body->size) : NULL,
                         });
}

void weir_unit_allow_stale(weir_unit_t *unit)
{
    unit->allows_stale = true;
}

void weir_unit_allow_lingering(weir_unit_t *unit)
{
    unit->may_linger = true;
}

void weir_unit_never_wait(weir_unit_t *unit)
{
    Wire__Unit part = WIRE__UNIT__INIT;
    part.never_waits = true;
    wire_append(unit->bytes, &part);
}

void core_unit_pack_settlement(weir_unit_t *unit, const core_settlement_t *settlement,
                               ProtobufCBinaryData token)
{
    Wire__Settlement wire = WIRE__SETTLEMENT__INIT;
    wire.token = token;
    wire.outcome = settlement->outcome;
    wire.if_held = unit->allows_stale;
    wire.reason = wire_from_text(settlement->reason);
    wire.destination = wire_from_text(settlement->destination);
    wire.replace_body = settlement->body != NULL;
    wire.body = wire_from_gbytes(settlement->body);
    wire.memo = wire_from_gbytes(settlement->memo);

    Wire__Settlement *list = &wire;
    Wire__Unit part = WIRE__UNIT__INIT;
    part.n_settlements = 1;
    part.settlements = &list;
    wire_append(unit->bytes, &part);
}

/* ---- Queues ---- */

void core_unit_change_queue(weir_unit_t *unit, Wire__QueueChange *change)
{
    Wire__Unit part = WIRE__UNIT__INIT;
    part.n_queues = 1;
    part.queues = &change;
    unit->changes_queues = true;
    if (core_check_address(change->address, &unit->fault))
        add_part(unit, &part, true);
}

void weir_unit_define_queue(weir_unit_t *unit, const char *address, weir_queue_action_t action,
                            const weir_queue_settings_t *settings)
{
    weir_queue_settings_t wanted = settings ? *settings : (weir_queue_settings_t){0};
    g_autofree char *backout_queue =
        wire_to_text(wanted.backout_queue) ? address_complete(wanted.backout_queue) : NULL;
    wanted.backout_queue = backout_queue;
    Wire__QueueSettings wire = convert_settings_to_wire(&wanted);

    g_autofree char *complete = address_complete(address);
    Wire__QueueChange change = WIRE__QUEUE_CHANGE__INIT;
    change.address = complete;
    change.action = (Wire__QueueAction)action;
    change.settings = &wire;
    change.given = wanted.given;
    if (address_kind(complete) == ADDRESS_TEMPORARY)
        change.lifetime = WIRE__LIFETIME__LIFETIME_STREAM;
    core_unit_change_queue(unit, &change);
}

void weir_unit_delete_queue(weir_unit_t *unit, const char *address, unsigned conditions)
{
    g_autofree char *complete = address_complete(address);
    Wire__QueueChange change = WIRE__QUEUE_CHANGE__INIT;
    change.address = complete;
    change.action = WIRE__QUEUE_ACTION__QUEUE_DELETE;
    change.if_empty = (conditions & WEIR_IF_EMPTY) != 0;
    change.if_unused = (conditions & WEIR_IF_UNUSED) != 0;
    core_unit_change_queue(unit, &change);
}

/* ---- The registry ---- */

static void add_write(weir_unit_t *unit, const char *key, Wire__RegistryWrite *write)
{
    Wire__Unit part = WIRE__UNIT__INIT;
    part.n_writes = 1;
    part.writes = &write;
    write->key = wire_from_text(key);
    if (core_check_size("the registry key", strlen(write->key), WEIR_MAX_NAME_BYTES,
                        &unit->fault) &&
        core_check_size("the registry value", write->value.len, WEIR_MAX_VALUE_BYTES, &unit->fault))
        add_part(unit, &part, true);
}

void weir_unit_set_key(weir_unit_t *unit, const char *key, weir_bytes_t value, bool ephemeral)
{
    Wire__RegistryWrite write = WIRE__REGISTRY_WRITE__INIT;
    write.action = WIRE__REGISTRY_ACTION__REGISTRY_SET;
    write.value = wire_from_bytes(value);
    write.ephemeral = ephemeral;
    add_write(unit, key, &write);
}

void weir_unit_delete_key(weir_unit_t *unit, const char *key)
{
    Wire__RegistryWrite write = WIRE__REGISTRY_WRITE__INIT;
    write.action = WIRE__REGISTRY_ACTION__REGISTRY_DELETE;
    add_write(unit, key, &write);
}

void weir_unit_expect_key(weir_unit_t *unit, const char *key, uint64_t version)
{
    Wire__RegistryWrite write = WIRE__REGISTRY_WRITE__INIT;
    write.action = WIRE__REGISTRY_ACTION__REGISTRY_CHECK;
    write.compare = true;
    write.version = version;
    add_write(unit, key, &write);
}
