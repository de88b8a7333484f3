"""Small drawings, each of one feature of SVG, for a canvas of 64 by 64."""

import base64
import io

from PIL import Image


def svg(body: str, root: str = 'width="64" height="64"') -> str:
    return ('<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
            f"{root}>{body}</svg>")


def data_url(kind: str, data: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"


def picture(kind: str) -> str:
    image, out = Image.new("RGB", (256, 128), "teal"), io.BytesIO()
    image.paste("orange", (0, 0, 96, 64))
    image.save(out, kind)
    return data_url(f"image/{kind.lower()}", out.getvalue())


BOX = 'x="12" y="12" width="40" height="40"'
STOPS = '<stop stop-color="red"/><stop offset="50%" stop-color="gold"/><stop offset="1" stop-color="blue"/>'
FLAG = '<rect width="10" height="20" fill="teal"/><circle cx="5" cy="5" r="5" fill="red"/>'
ZIGZAG = 'd="M8 50L20 14 32 50 56 20" fill="none" stroke="navy"'
STAR = "M32 4L49 58 4 24H60L15 58z"
TEXT = 'font-family="DejaVu Sans" font-size="14"'
HARD_ALPHA = ('<feColorMatrix in="SourceAlpha" type="matrix" result="hardAlpha" '
              'values="0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 127 0"/>')
TINT = '<feColorMatrix type="matrix" values="0 0 0 0 0.8 0 0 0 0 0 0 0 0 0 0.3 0 0 0 0.9 0"/>'
SOURCE = '<feBlend mode="normal" in="SourceGraphic" in2="{}" result="shape"/>'


def painted(server: str) -> str:
    return f'{server}<rect x="4" y="12" width="56" height="40" fill="url(#p)"/>'


def filtered(primitives: str, paint: str = 'fill="gold"') -> str:
    return ('<filter id="f" x="0" y="0" width="64" height="64" filterUnits="userSpaceOnUse" '
            f'color-interpolation-filters="sRGB">{primitives}</filter>'
            f'<g filter="url(#f)"><rect x="16" y="12" width="32" height="30" rx="6" {paint}/></g>')


def figma(primitives: str, paint: str = 'fill="gold"') -> str:
    return filtered(f'<feFlood flood-opacity="0" result="fix"/>{primitives}', paint)


def figma_shadow(behind: str, result: str, move: str, spread: str = "") -> str:
    return (f'{HARD_ALPHA}{spread}<feOffset {move}/><feGaussianBlur stdDeviation="2"/>'
            f'<feComposite in2="hardAlpha" operator="out"/>{TINT}'
            f'<feBlend mode="normal" in2="{behind}" result="{result}"/>')


FEATURES = {
    "shapes": '<rect x="2" y="2" width="26" height="18" rx="8" ry="4"/><circle cx="46" cy="12" r="10"/>'
              '<ellipse cx="16" cy="34" rx="13" ry="7"/><line x1="34" y1="28" x2="60" y2="40" stroke="red"/>'
              '<polyline points="4,60 14,46 26,60" stroke="red"/><polygon points="34 60 46 46 60 60"/>',
    "path": '<path d="M4 30q10-40 20 0t20 0c9 9 9 9 9 20s-9 9-20 9A20 12 30 014 30z" stroke="red"/>',
    "even-odd": f'<path d="{STAR}" fill-rule="evenodd"/>',
    "transforms": f'<g transform="translate(20,4) rotate(20 5 5) scale(2 1.5)">{FLAG}</g>'
                  f'<g transform="matrix(1 0 0 -1 30 60)skewX(30) skewY(10)">{FLAG}</g>',
    "transform-origin": f'<rect {BOX} style="transform: rotate(.1turn); transform-origin: center; '
                        'transform-box: fill-box"/>',
    "units": '<rect x="1mm" y="3pt" width=".5in" height="1pc"/>'
             '<rect x="25%" y="0.8cm" width="2em" height="30%" font-size="20" fill="red"/>',
    "colours": "".join(f'<rect y="{8 * i}" width="64" height="8" fill="{colour}"/>'
                       for i, colour in enumerate(["#f80", "#0088ff80", "rgb(10%, 80%, 30%)",
                                                   "rgba(200,0,0,.5)", "hsl(280, 80%, 40%)", "Tomato"])),
    "currentColor": f'<g color="teal"><rect {BOX} fill="currentColor"/></g>',
    **{f"aspect {fit}": f'<svg {BOX} viewBox="0 0 10 20" preserveAspectRatio="{fit}">{FLAG}</svg>'
       for fit in ("xMidYMid", "xMaxYMin meet", "xMinYMax slice", "none")},
    "linear": painted(f'<linearGradient id="p" y2="1">{STOPS}</linearGradient>'),
    "gradient href": painted(f'<linearGradient id="a" x1="10" x2="40" gradientUnits="userSpaceOnUse">{STOPS}'
                             '</linearGradient>'
                             '<linearGradient id="p" xlink:href="#a" gradientTransform="rotate(30)"/>'),
    **{f"spread {way}": painted(f'<linearGradient id="p" x2=".4" spreadMethod="{way}">{STOPS}'
                                "</linearGradient>") for way in ("reflect", "repeat")},
    "focus": painted(f'<radialGradient id="p" fx=".25" fy=".3" fr=".05">{STOPS}</radialGradient>'),
    "stop-opacity": painted('<linearGradient id="p"><stop stop-color="red"/>'
                            '<stop offset="1" style="stop-color: blue; stop-opacity: 0"/></linearGradient>'),
    "pattern": painted('<pattern id="p" width="12" height="24" patternUnits="userSpaceOnUse" '
                       f'patternTransform="translate(3 1)">{FLAG}</pattern>'),
    "style sheet": "<style><![CDATA[ /* note */ rect { fill: red } .a, .z { fill: teal } #b { fill: gold } "
                   "g > .a.c { fill: blue } g [data-k=v] { fill: lime !important } "
                   "rect:first-child { stroke: black } ]]></style>"
                   '<rect width="20" height="20" fill="pink"/><rect x="22" class="a" width="20" height="20"/>'
                   '<rect x="44" id="b" class="a" width="20" height="20"/><g transform="translate(0 30)">'
                   '<rect class="a c" width="20" height="20"/>'
                   '<rect x="30" data-k="v" style="fill: red" width="20" height="20"/></g>',
    "use": f'<defs><g id="a">{FLAG}<rect x="12" width="8" height="8"/></g></defs><use href="#a" fill="gold"/>'
           '<use xlink:href="#a" x="20" y="10" transform="scale(1.5)"/>',
    "symbol": f'<symbol id="s" viewBox="0 0 10 14">{FLAG}</symbol><use href="#s" {BOX}/>',
    "switch": f'<switch><circle r="60" systemLanguage="tlh"/><rect {BOX}/><circle r="30"/></switch>',
    "hidden": f'<circle r="60" display="none"/><g visibility="hidden"><circle r="50"/>'
              f'<rect {BOX} visibility="visible"/></g>',
    "group opacity": f'<g opacity=".5"><rect {BOX} fill="red"/><circle cx="20" cy="20" r="18"/></g>',
    "paint opacity": f'<rect {BOX} fill-opacity=".5" stroke="red" stroke-width="12" stroke-opacity="50%"/>',
    "paint-order": f'<rect {BOX} stroke="red" stroke-width="12" paint-order="stroke"/>',
    "blend": f'<rect {BOX} fill="cyan"/><circle r="40" fill="yellow" style="mix-blend-mode: multiply"/>',
    "clip": f'<clipPath id="c"><path d="{STAR}" clip-rule="evenodd"/><circle cx="12" cy="12" r="9"/>'
            f'</clipPath><rect {BOX} clip-path="url(#c)"/>',
    "clip by box": '<clipPath id="c" clipPathUnits="objectBoundingBox"><circle cx=".5" cy=".5" r=".5"/>'
                   f'</clipPath><rect {BOX} clip-path="url(#c)" transform="skewX(10)"/>',
    "mask": f'<linearGradient id="g">{STOPS}</linearGradient><mask id="m"><circle cx="32" cy="32" r="24" '
            f'fill="url(#g)"/></mask><rect {BOX} mask="url(#m)"/>',
    "alpha mask": '<mask id="m" style="mask-type:alpha" maskUnits="userSpaceOnUse" x="0" y="0" width="40" '
                  f'height="64"><circle cx="32" cy="32" r="22"/></mask><rect {BOX} mask="url(#m)"/>',
    "dashes": f'<path {ZIGZAG} stroke-width="3" stroke-dasharray="9 3 2" stroke-dashoffset="4"/>',
    "dashed shapes": f'<g fill="none" stroke="red" stroke-width="3" stroke-dasharray="17,6"><rect {BOX} '
                     'rx="5"/><circle cx="32" cy="32" r="12"/></g>',
    **{f"{cap} and {join}": f'<path {ZIGZAG} stroke-width="7" stroke-linecap="{cap}" '
       f'stroke-linejoin="{join}"/>'
       for cap, join in (("butt", "miter"), ("round", "round"), ("square", "bevel"))},
    "dots": '<path d="M16 32h0M48 32z" stroke="red" stroke-width="20" stroke-linecap="round"/>',
    "markers": '<marker id="a" viewBox="0 0 10 10" refX="5" refY="5" markerWidth="5" markerHeight="5" '
               'orient="auto"><path d="M0 0L10 5 0 10z" fill="red"/></marker>'
               f'<path {ZIGZAG} stroke-width="2" marker-start="url(#a)" style="marker-mid: url(#a); '
               'marker-end: url(#a)"/>',
    "text": f'<text x="32" y="20" text-anchor="middle" {TEXT}>Hop &amp;</text><text x="2" y="40" {TEXT}>a'
            '<tspan fill="red" font-weight="bold" dy="4">b</tspan><tspan x="30" y="58">end</tspan></text>',
    **{f"image {kind}": f'<image {BOX} xlink:href="{picture(kind)}"/>' for kind in ("PNG", "JPEG")},
    "image slice": f'<image {BOX} preserveAspectRatio="xMinYMid slice" href="{picture("PNG")}"/>',
    "image SVG": f'<image {BOX} href="{data_url("image/svg+xml", svg(FLAG * 2).encode())}"/>',
    "Figma image fill": painted('<pattern id="p" patternContentUnits="objectBoundingBox" width="1" '
                                'height="1"><use xlink:href="#i" transform="scale(0.00390625 0.0078125)"/>'
                                '</pattern><defs><image id="i" width="256" height="128" '
                                f'href="{picture("PNG")}"/></defs>'),
    "Figma layer blur": figma(SOURCE.format("fix") + '<feGaussianBlur stdDeviation="3" result="e"/>'),
    "Figma drop shadow": figma(figma_shadow("fix", "e", 'dy="8"') + SOURCE.format("e"),
                               'fill="gold" fill-opacity=".5"'),
    "Figma two shadows": figma(
        figma_shadow("fix", "e", 'dx="-7"') + figma_shadow(
            "e", "e2", 'dy="6"', '<feMorphology radius="3" operator="dilate" in="SourceAlpha" result="e2"/>')
        + SOURCE.format("e2")),
    "Figma inner shadow": figma(SOURCE.format("fix") + f'{HARD_ALPHA}<feOffset dy="6"/>'
                                '<feGaussianBlur stdDeviation="2"/>'
                                '<feComposite in2="hardAlpha" operator="arithmetic" k2="-1" k3="1"/>'
                                f'{TINT}<feBlend mode="normal" in2="shape" result="e"/>'),
    "shadow alone": filtered(f'<feOffset in="SourceAlpha" dy="8"/><feGaussianBlur stdDeviation="2"/>{TINT}'),
    "merged shadow": filtered('<feGaussianBlur in="SourceAlpha" stdDeviation="2"/><feOffset dx="6" dy="6"/>'
                              '<feMerge><feMergeNode/><feMergeNode in="SourceGraphic"/></feMerge>'),
    "feDropShadow": filtered('<feDropShadow dx="5" dy="7" stdDeviation="2" flood-color="blue"/>'),
    "CSS filter": f'<rect {BOX} fill="gold" style="filter: drop-shadow(5px 5px 0 blue)"/>',
}
