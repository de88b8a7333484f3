#include "codec/text/encoding.h"

#include <uchar.h>

/* DOS shows pictures for most control bytes. Those that steer the cursor or start an escape keep that job. */
static const char16_t cp437_low[] = u"\0☺☻♥♦♣♠\a\b\t\n♂\f\r♫☼►◄↕‼¶§▬↨↑↓\x1a\x1b∟↔▲▼";
static const char16_t cp437_high[] = u"ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒ"
                                     u"áíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐"
                                     u"└┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀"
                                     u"αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\u00a0";
/* Bytes 0x80 to 0x9f; the rest are as in Latin-1. */
static const char16_t cp1252_high[] = {0x20ac, 0x81,   0x201a, 0x192,  0x201e, 0x2026, 0x2020, 0x2021,
                                       0x2c6,  0x2030, 0x160,  0x2039, 0x152,  0x8d,   0x17d,  0x8f,
                                       0x90,   0x2018, 0x2019, 0x201c, 0x201d, 0x2022, 0x2013, 0x2014,
                                       0x2dc,  0x2122, 0x161,  0x203a, 0x153,  0x9d,   0x17e,  0x178};

static int32_t code_page_lookup(TextEncoding encoding, uint8_t byte) {
    if (encoding == ENCODING_CP437) {
        return byte < ' '     ? cp437_low[byte]
               : byte >= 0x80 ? cp437_high[byte - 0x80]
               : byte == 0x7f ? u'⌂'
                              : byte;
    }
    return encoding == ENCODING_CP1252 && byte >= 0x80 && byte < 0xa0 ? cp1252_high[byte - 0x80] : byte;
}

bool text_decode(const TextFileFormat *format, Str bytes, Buffer *room, UnicodeDecoder *decoder) {
    bool is_unicode = format->encoding == ENCODING_UNICODE;
    size_t growth = !is_unicode ? bytes.length * 2 : format->form == UNICODE_UTF8 ? 0 : bytes.length / 2;
    buffer_clear(room);
    *decoder = (UnicodeDecoder){.text = buffer_reserve(room, bytes.length + growth + 1)};
    if (!decoder->text) {
        return false;
    }
    if (is_unicode) {
        unicode_decode(decoder, bytes, format->form);
    }
    for (size_t i = 0; !is_unicode && i < bytes.length && !decoder->problem[0]; i++) {
        unicode_put(decoder, code_page_lookup(format->encoding, (uint8_t)bytes.data[i]));
    }
    decoder->text[decoder->length] = '\0';
    return true;
}
