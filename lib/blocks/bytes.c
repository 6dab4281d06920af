#include "blocks/bytes.h"

#include <stdlib.h>

#include "blocks/keep.h"
#include "blocks/plateaus.h"
#include "runtime/check.h"
#include "search/candidates.h"

#define MAGIC UINT64_C(0x6b616570786f76) /* "voxpeak" */
#define FORMAT_VERSION 3
#define LABEL_SIZE (UINT64_C(2) * VXP_WORD)

/* The words that come first. */
enum {
    AT_MAGIC,
    AT_VERSION,
    AT_SEARCH,
    AT_CONTENT,
    AT_VOXELS,
    AT_COVERAGE_HASH,
    AT_COUNT,
    AT_TILES,
    AT_LABELS,  /* which come last; members fill what is left before them */
    AT_DROPPED, /* one for each vxp_step */
    HEADER_WORDS = AT_DROPPED + VXP_STEP_COUNT
};

/* Of all words but the last, which holds it. */
static uint64_t checksum(const vxp_bytes *bytes)
{
    const uint8_t *at = bytes->data;
    uint64_t hash = 0;
    for (size_t word = 1; word < bytes->size / VXP_WORD; word++)
        hash = vxp_mix(hash, vxp_take_word(&at));
    return hash;
}

static vxp_table *table_of(vxp_block_state *state, vxp_content content)
{
    return content == VXP_CONTENT_CANDIDATES ? &state->candidates : &state->sample;
}

static uint64_t entry_words(const vxp_table *table)
{
    uint64_t words = 2;
    for (int column = 0; column < table->column_count; column++)
        words += (uint64_t)vxp_column_width(table->kinds[column]);
    return words;
}

static uint64_t members_size(const vxp_block_state *state, uint64_t count)
{
    return VXP_WORD * count * entry_words(&state->members);
}

static uint64_t size_of(vxp_block_state *state, vxp_content content, uint64_t entries,
                        uint64_t tiles)
{
    return VXP_WORD *
           (HEADER_WORDS + (uint64_t)state->whole.items * (uint64_t)vxp_item_words(state, content) +
            entries * entry_words(table_of(state, content)) + tiles * VXP_TILE_WORDS + 1);
}

static char *element_of(const vxp_table *table, int column, int64_t entry, int axis)
{
    const vxp_column_kind *kind = table->kinds[column];
    return (char *)table->columns[column].data + (size_t)entry * vxp_column_bytes(kind) +
           (size_t)axis * vxp_type_size(kind->type);
}

static void put_entry(const vxp_table *table, int64_t entry, uint8_t **at)
{
    const vxp_list_view list = vxp_list_view_of(&table->list);
    vxp_put_word(at, list.indices[entry]);
    vxp_put_word(at, list.values[entry]);
    for (int column = 0; column < table->column_count; column++)
        for (int axis = 0; axis < vxp_column_width(table->kinds[column]); axis++)
            vxp_put_word(at, vxp_load_bits(element_of(table, column, entry, axis),
                                           (int)vxp_type_size(table->kinds[column]->type)));
}

vxp_status vxp_write_bytes(vxp_block_state *state, const vxp_bytes_tag *tag, vxp_bytes *bytes)
{
    vxp_table *table = table_of(state, tag->content);
    VXP_TRY(vxp_state_thin(state));
    VXP_TRY(vxp_sort_table(state->context->cpu, &state->volume, table));
    VXP_TRY(vxp_sort_table(state->context->cpu, &state->volume, &state->members));
    vxp_sort_labels(&state->labels);
    const int64_t tiles = tag->content == VXP_CONTENT_STATISTICS ? vxp_put_tiles(state, NULL) : 0;
    const size_t size = size_of(state, tag->content, table->list.count, tiles) +
                        members_size(state, state->members.list.count) +
                        LABEL_SIZE * (size_t)state->labels.count;
    uint8_t *at = vxp_allocate_zeroed(&state->context->error, (int64_t)size, 1);
    if (at == NULL)
        return VXP_ERROR_MEMORY;
    *bytes = (vxp_bytes){at, size};
    uint64_t header[HEADER_WORDS] = {[AT_MAGIC] = MAGIC,
                                     [AT_VERSION] = FORMAT_VERSION,
                                     [AT_SEARCH] = tag->search,
                                     [AT_CONTENT] = tag->content,
                                     [AT_VOXELS] = tag->coverage.voxels,
                                     [AT_COVERAGE_HASH] = tag->coverage.hash,
                                     [AT_COUNT] = table->list.count,
                                     [AT_TILES] = tiles,
                                     [AT_LABELS] = state->labels.count};
    memcpy(header + AT_DROPPED, state->dropped, sizeof state->dropped);
    for (int word = 0; word < HEADER_WORDS; word++)
        vxp_put_word(&at, header[word]);
    for (int64_t item = 0; item < state->whole.items; item++)
        vxp_put_item(state, tag->content, item, &at);
    for (int64_t entry = 0; entry < table->list.count; entry++)
        put_entry(table, entry, &at);
    if (tiles > 0)
        (void)vxp_put_tiles(state, &at);
    for (int64_t entry = 0; entry < state->members.list.count; entry++)
        put_entry(&state->members, entry, &at);
    for (int64_t i = 0; i < state->labels.count; i++) {
        vxp_put_word(&at, state->labels.each[i].item);
        vxp_put_word(&at, state->labels.each[i].key);
    }
    vxp_put_word(&at, checksum(bytes));
    return VXP_OK;
}

/* Appends an entry to a table that has room. Returns whether it can be right, after `index`, which
 * becomes its own. */
static bool take_entry(const vxp_block_state *state, vxp_table *table, int64_t *index,
                       const uint8_t **at)
{
    const int64_t before = *index;
    *index = (int64_t)vxp_take_word(at);
    const uint64_t value = vxp_take_word(at);
    bool is_right = *index > before &&
                    *index < state->whole.items * vxp_voxel_count(state->whole.shape) &&
                    vxp_fits_element(state, value);
    for (int column = 0; column < table->column_count; column++)
        for (int axis = 0; axis < vxp_column_width(table->kinds[column]); axis++) {
            const uint64_t word = vxp_take_word(at);
            is_right = is_right &&
                       word <= vxp_low_bits(8 * (int)vxp_type_size(table->kinds[column]->type)) &&
                       (table->kinds[column] != &vxp_member_column ||
                        vxp_is_possible_member(state, *index, word));
            vxp_store_bits(element_of(table, column, table->list.count, axis),
                           (int)vxp_type_size(table->kinds[column]->type), word);
        }
    vxp_list_append(&table->list, *index, value);
    return is_right;
}

/* The bytes that a header accounts for, if its content and counts can be right. */
static uint64_t size_without_members(vxp_block_state *state, const uint64_t *header)
{
    return size_of(state, (vxp_content)header[AT_CONTENT], header[AT_COUNT], header[AT_TILES]) +
           LABEL_SIZE * header[AT_LABELS];
}

static uint64_t count_members(vxp_block_state *state, const uint64_t *header, uint64_t size)
{
    const uint64_t used = size_without_members(state, header);
    return state->has_plateaus && header[AT_CONTENT] == VXP_CONTENT_CANDIDATES && size > used
               ? (size - used) / members_size(state, 1)
               : 0;
}

static vxp_status read_header(vxp_block_state *state, const char *name, const vxp_bytes *bytes,
                              uint64_t search, uint64_t *header)
{
    const uint8_t *at = bytes->data;
    if (at == NULL || bytes->size < VXP_WORD * (HEADER_WORDS + 1) || vxp_take_word(&at) != MAGIC)
        return VXP_REFUSE(state->context,
                          "the bytes of %s are not from a voxpeak step, or are cut short", name);
    for (int word = AT_VERSION; word < HEADER_WORDS; word++)
        header[word] = vxp_take_word(&at);
    if (header[AT_VERSION] != FORMAT_VERSION)
        return VXP_REFUSE(state->context,
                          "the bytes of %s have version %llu of the format, but voxpeak %s reads "
                          "version %d: run one version of voxpeak everywhere",
                          name, (unsigned long long)header[AT_VERSION], vxp_version(),
                          FORMAT_VERSION);
    at = (const uint8_t *)bytes->data + bytes->size - VXP_WORD;
    if (bytes->size % VXP_WORD != 0 || vxp_take_word(&at) != checksum(bytes))
        return VXP_REFUSE(state->context, "the bytes of %s are damaged or cut short", name);
    if (header[AT_SEARCH] != search)
        return VXP_REFUSE(state->context,
                          "the bytes of %s are from a search with another array or other options",
                          name);
    const vxp_region all = vxp_whole_region(&state->whole);
    const uint64_t voxels = header[AT_VOXELS];
    /* One core of a whole item has all of its peaks. */
    const uint64_t most_peaks =
        vxp_state_needs_whole_items(state) ? (uint64_t)vxp_region_count(&all) : voxels;
    bool counts_too_many = header[AT_COUNT] > most_peaks ||
                           header[AT_TILES] / (1 + VXP_LOWEST_SLOTS) > voxels ||
                           header[AT_LABELS] > voxels;
    for (int word = AT_DROPPED; word < HEADER_WORDS; word++)
        counts_too_many |= header[word] > most_peaks;
    if (header[AT_CONTENT] > VXP_CONTENT_CANDIDATES || voxels > (uint64_t)vxp_region_count(&all) ||
        counts_too_many ||
        size_without_members(state, header) +
                members_size(state, count_members(state, header, bytes->size)) !=
            bytes->size)
        return VXP_REFUSE(state->context, "the bytes of %s contradict themselves", name);
    return VXP_OK;
}

static vxp_status read_entries(vxp_block_state *state, const char *name, const uint64_t *header,
                               uint64_t members, const uint8_t *at)
{
    vxp_table *table = table_of(state, (vxp_content)header[AT_CONTENT]);
    if (table == &state->sample)
        VXP_TRY(vxp_state_reserve_sample(state, (int64_t)header[AT_COUNT]));
    bool is_right = true;
    int64_t index = -1;
    for (uint64_t entry = 0; is_right && entry < header[AT_COUNT]; entry++) {
        if (table == &state->candidates)
            VXP_TRY(vxp_state_make_room(state, table));
        is_right = take_entry(state, table, &index, &at);
    }
    for (uint64_t tile = 0; is_right && tile < header[AT_TILES]; tile++)
        VXP_TRY(vxp_take_tile(state, &at, &is_right));
    index = -1;
    for (; is_right && members > 0; members--) {
        VXP_TRY(vxp_state_make_room(state, &state->members));
        is_right = take_entry(state, &state->members, &index, &at);
    }
    if (!is_right)
        return VXP_REFUSE(state->context,
                          "the bytes of %s have an entry that cannot be right, or is there twice",
                          name);
    return VXP_OK;
}

static vxp_status read_labels(vxp_block_state *state, const char *name, const vxp_bytes *bytes,
                              uint64_t count)
{
    vxp_label_set *set = &state->labels;
    const uint8_t *at = (const uint8_t *)bytes->data + bytes->size - VXP_WORD - LABEL_SIZE * count;
    for (; count > 0; count--) {
        const uint64_t item = vxp_take_word(&at);
        const uint64_t key = vxp_take_word(&at);
        if (state->whole.options.labels == NULL ||
            item >= (uint64_t)(set->is_shared ? 1 : state->whole.items) ||
            key > vxp_low_bits(8 * set->keys.size))
            return VXP_REFUSE(state->context, "the bytes of %s have a label that cannot be right",
                              name);
        VXP_TRY(vxp_add_label(&state->context->error, set, (vxp_label){(int64_t)item, key}));
    }
    return VXP_OK;
}

vxp_status vxp_read_bytes(vxp_block_state *state, const char *name, const vxp_bytes *bytes,
                          vxp_bytes_tag *tag)
{
    uint64_t header[HEADER_WORDS];
    VXP_TRY(read_header(state, name, bytes, tag->search, header));
    const vxp_content content = (vxp_content)header[AT_CONTENT];
    const bool follows = tag->coverage.voxels != 0;
    if (follows && header[AT_VOXELS] == 0)
        return VXP_OK;
    if (follows && content != tag->content)
        return VXP_REFUSE(state->context, "%s are not all from one round", name);
    const vxp_region all = vxp_whole_region(&state->whole);
    tag->content = content;
    tag->coverage.voxels += header[AT_VOXELS];
    tag->coverage.hash += header[AT_COVERAGE_HASH];
    if (tag->coverage.voxels > (uint64_t)vxp_region_count(&all))
        return VXP_REFUSE(state->context,
                          "%s cover more voxels than the whole has: some cores overlap", name);
    for (int step = 0; step < VXP_STEP_COUNT; step++)
        state->dropped[step] += (int64_t)header[AT_DROPPED + step];
    const uint8_t *at = (const uint8_t *)bytes->data + VXP_WORD * HEADER_WORDS;
    for (int64_t item = 0; item < state->whole.items; item++)
        if (!vxp_take_item(state, content, follows, item, &at))
            return VXP_REFUSE(state->context, "the bytes of %s disagree about item %lld", name,
                              (long long)item);
    VXP_TRY(read_labels(state, name, bytes, header[AT_LABELS]));
    return read_entries(state, name, header, count_members(state, header, bytes->size), at);
}
