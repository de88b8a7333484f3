#include "codec/tiled/cells.h"

#include <libdeflate.h>

#define SPACES " \t\r\n"

typedef struct {
    TiledDocument *document;
    const Json *place;
    uint32_t *cells;
    size_t count, found;
} CellReader;

static void add_cell(CellReader *reader, uint32_t cell) {
    if (reader->found < reader->count) {
        reader->cells[reader->found] = cell;
    }
    reader->found++;
}

static void report_cell(CellReader *reader) {
    field_error(&reader->document->fields, reader->place,
                "item %zu of this data is not a tile's id, a whole number from 0 to 4294967295",
                reader->found + 1);
}

static void read_items(CellReader *reader, const Json *item) {
    TiledDocument *document = reader->document;
    for (; item && !document->fields.failed; item = item->next) {
        if (document->is_xml) {
            if (tiled_item_is(document, item, "tile")) {
                add_cell(reader, (uint32_t)tiled_whole(document, item, "gid", 0, 0, UINT32_MAX));
            }
        } else if (item->type == JSON_NUMBER && item->number >= 0 && item->number <= UINT32_MAX &&
                   item->number == (uint32_t)item->number) {
            add_cell(reader, (uint32_t)item->number);
        } else {
            report_cell(reader);
        }
    }
}

static void read_csv(CellReader *reader, const char *text) {
    for (text += strspn(text, SPACES); *text; text += strspn(text, SPACES)) {
        const char *start = text;
        uint64_t cell = 0;
        for (; *text >= '0' && *text <= '9' && cell <= UINT32_MAX; text++) {
            cell = cell * 10 + (uint64_t)(*text - '0');
        }
        bool is_number = text > start && cell <= UINT32_MAX;
        text += strspn(text, SPACES);
        if (is_number && *text >= '0' && *text <= '9') {
            field_error(&reader->document->fields, reader->place,
                        "a comma is missing after item %zu of this data; rows end with one too",
                        reader->found + 1);
            return;
        }
        if (!is_number || (*text && *text != ',')) {
            report_cell(reader);
            return;
        }
        text += *text == ',';
        add_cell(reader, (uint32_t)cell);
    }
}

/* `data` is NULL after a report. */
static Str decode_base64(CellReader *reader, const char *text) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    char *bytes = arena_alloc(reader->document->loader->scratch, strlen(text) / 4 * 3 + 3);
    size_t length = 0;
    unsigned bits = 0, held = 0;
    for (; *text; text++) {
        const char *digit = strchr(digits, *text);
        if (digit) {
            bits = (bits << 6 | (unsigned)(digit - digits)) & 0xffff;
            held += 6;
        } else if (!strchr(SPACES "=", *text)) {
            field_error(&reader->document->fields, reader->place, "this data is not base64");
            return (Str){0};
        }
        if (held >= 8) {
            held -= 8;
            bytes[length++] = (char)(bits >> held);
        }
    }
    return (Str){bytes, length};
}

/* Into the cells' own memory. */
static Str inflate(CellReader *reader, Str bytes, bool is_gzip) {
    FieldReader *fields = &reader->document->fields;
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    if (!inflater) {
        fields_no_memory(fields);
        return (Str){0};
    }
    size_t length = 0;
    enum libdeflate_result result = (is_gzip ? libdeflate_gzip_decompress : libdeflate_zlib_decompress)(
        inflater, bytes.data, bytes.length, reader->cells, reader->count * sizeof *reader->cells, &length);
    libdeflate_free_decompressor(inflater);
    if (result == LIBDEFLATE_INSUFFICIENT_SPACE) {
        field_error(fields, reader->place, "this data has more than the %zu cells that its size gives",
                    reader->count);
    } else if (result != LIBDEFLATE_SUCCESS) {
        field_error(fields, reader->place, "this %s data is damaged", is_gzip ? "gzip" : "zlib");
    }
    return (Str){(const char *)reader->cells, result == LIBDEFLATE_SUCCESS ? length : 0};
}

static void read_base64(CellReader *reader, const char *text, const Json *format) {
    FieldReader *fields = &reader->document->fields;
    const char *compression = tiled_string(reader->document, format, "compression", "");
    bool is_gzip = strcmp(compression, "gzip") == 0;
    if (*compression && !is_gzip && strcmp(compression, "zlib") != 0) {
        diagnostic_hint(field_error(fields, tiled_place(format, "compression"),
                                    "the compression `%s` is not supported", compression),
                        "in Tiled's Map Properties, set Tile Layer Format to CSV, zlib or gzip");
        return;
    }
    Str bytes = decode_base64(reader, text);
    bytes = bytes.data && *compression ? inflate(reader, bytes, is_gzip) : bytes;
    if (bytes.length % 4 != 0) {
        field_error(fields, reader->place, "this data ends in the middle of a cell");
    }
    for (size_t at = 0; bytes.data && at + 4 <= bytes.length; at += 4) {
        const uint8_t *byte = (const uint8_t *)bytes.data + at;
        add_cell(reader,
                 byte[0] | (uint32_t)byte[1] << 8 | (uint32_t)byte[2] << 16 | (uint32_t)byte[3] << 24);
    }
}

void tiled_read_cells(TiledDocument *document, const Json *format, const Json *holder, uint32_t *cells,
                      size_t count) {
    CellReader reader = {document, document->is_xml ? holder : tiled_place(holder, "data"), .count = count};
    reader.cells = cells;
    const char *encoding = tiled_string(document, format, "encoding", "");
    bool is_csv = strcmp(encoding, "csv") == 0;
    if (strcmp(encoding, "base64") == 0) {
        read_base64(&reader,
                    document->is_xml ? tiled_characters(document, holder)
                                     : tiled_string(document, holder, "data", ""),
                    format);
    } else if (is_csv && document->is_xml) {
        read_csv(&reader, tiled_characters(document, holder));
    } else if (is_csv || !*encoding) {
        read_items(&reader, tiled_items(document, holder, "data"));
    } else {
        field_error(&document->fields, tiled_place(format, "encoding"), "the encoding `%s` is not supported",
                    encoding);
    }
    if (reader.found != count) {
        field_error(&document->fields, reader.place, "this data has %zu cells, but its size gives %zu",
                    reader.found, count);
    }
}
