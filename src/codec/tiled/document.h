/* One of Tiled's files, XML or JSON, read through the same functions. Only the first error is reported, so a
 * run of reads needs just one look at `fields.failed`. */
#ifndef ANIM_CODEC_TILED_DOCUMENT_H
#define ANIM_CODEC_TILED_DOCUMENT_H

#include "codec/sheet/fields.h"
#include "codec/tiled/map.h"

/* An XML element is an object whose key is its name, and whose members are its attributes, as strings. */
typedef struct {
    const TiledLoader *loader;
    FieldReader fields;
    const Json *root;
    bool is_xml;
} TiledDocument;

/* `type` is "map" or "tileset". False after a report. */
bool tiled_open(TiledDocument *document, const TiledLoader *loader, const Source *source, const char *type);

/* The first item of the array `key`, or else the first child element, of any name. The rest follow by `next`.
 */
const Json *tiled_items(TiledDocument *document, const Json *parent, const char *key);
/* Whether an item is an element of this name. In JSON any object is, and anything else is an error. */
bool tiled_item_is(TiledDocument *document, const Json *item, const char *name);
/* The object `name`, or the first such child element; NULL if there is none. */
const Json *tiled_child(TiledDocument *document, const Json *parent, const char *name);
/* What lies between an element's tags, after any children. */
const char *tiled_characters(TiledDocument *document, const Json *element);

/* These give `fallback` for a member that is absent or wrong, and for any of a NULL `object`. */
const char *tiled_string(TiledDocument *document, const Json *object, const char *key, const char *fallback);
double tiled_number(TiledDocument *document, const Json *object, const char *key, double fallback);
bool tiled_flag(TiledDocument *document, const Json *object, const char *key, bool fallback);
/* With a `fallback` below `least`, the member is required, and `least` stands in for a wrong one. */
int64_t tiled_whole(TiledDocument *document, const Json *object, const char *key, int64_t fallback,
                    int64_t least, int64_t most);
/* The member, or `object` if it has none: where to report about it. */
const Json *tiled_place(const Json *object, const char *key);
/* The path in a string member, from the document's folder, and where it is written. */
const char *tiled_path(TiledDocument *document, const Json *object, const char *key, Span *named_at);

#endif
