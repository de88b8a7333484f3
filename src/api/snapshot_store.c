#include "api/snapshot_store.h"

#define STORE_BYTES ((size_t)16 << 20)
#define COSTLY_WORK 2000 /* operations in a frame */
#define WORK_OF_ITEM 50  /* about what listing one takes */

void snapshot_store_begin(SnapshotStore *store, FrameSource *source, int64_t next) {
    if (store->next == 0) {
        *store = (SnapshotStore){.source = source, .is_filling = true, .next = next};
    }
}

bool snapshot_store_is_empty(const SnapshotStore *store) {
    return store->snapshots.length == 0;
}

bool snapshot_store_pays(const SnapshotStore *store, uint64_t work) {
    return work >= COSTLY_WORK + WORK_OF_ITEM * store->items;
}

void snapshot_store_add(SnapshotStore *store, int64_t index, Snapshot *snapshot) {
    if (snapshot_store_is_empty(store)) {
        store->first = index;
    }
    store->bytes += snapshot->weight;
    store->is_filling = store->bytes <= STORE_BYTES;
    buffer_append(&store->snapshots, &snapshot, sizeof snapshot);
    if (store->snapshots.failed) {
        store->source->type->discard(store->source, snapshot);
        snapshot_store_free(store);
    }
}

Snapshot *snapshot_store_find(const SnapshotStore *store, int64_t index) {
    int64_t at = index - store->first, count = (int64_t)(store->snapshots.length / sizeof(Snapshot *));
    return at >= 0 && at < count ? ((Snapshot **)store->snapshots.data)[at] : NULL;
}

void snapshot_store_free(SnapshotStore *store) {
    for (int64_t index = store->first; snapshot_store_find(store, index); index++) {
        store->source->type->discard(store->source, snapshot_store_find(store, index));
    }
    buffer_free(&store->snapshots);
    *store = (SnapshotStore){0};
}
