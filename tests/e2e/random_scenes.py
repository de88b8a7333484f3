"""Makes small scenes from a seed, mixing every kind of node with every source of motion."""

import random
from collections.abc import Callable
from pathlib import Path

from PIL import Image

FRAMES = 12
STYLES = ("smooth", "crisp", "smooth", "grid", "smooth", "trails")
EASINGS = ("linear", "smoothstep", "hold", "ease_out_back", "ease_in_out_elastic", "steps(3)", "spring(0.6)")
COLOURS = ("tomato", "navy", "gold", "#2a9d8f", "white", "black", "orchid")
BLENDS = ("normal", "multiply", "screen", "overlay", "darken", "lighten", "difference", "add")
MARKERS = ("none", "arrow", "triangle", "dot", "bar")
WORDS = ("Wavy fj", "f {frame}", "Åy\\nqÉ", "{t:.2f} s", "one two three", "╔═▚⣿")
CODE = ("f(a)\\nb = 1 // c", "b = 2\\nf(a, b)\\ng()", "if (a)\\n\\tf(1)")
DRAWING = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 16">
<linearGradient id="g"><stop stop-color="red"/><stop offset="1" stop-color="#00f8"/></linearGradient>
<filter id="f"><feDropShadow dx="1" dy="1" stdDeviation="0.7"/></filter>
<clipPath id="c"><circle cx="9" cy="8" r="7"/></clipPath>
<rect id="a" x="1" y="1" width="14" height="12" fill="url(#g)" clip-path="url(#c)"/>
<g id="b" opacity="0.8" filter="url(#f)"><path d="M3 14Q9 -6 22 9" fill="none" stroke="currentColor"/></g>
</svg>"""
TILED_MAP = """<map orientation="orthogonal" width="3" height="2" tilewidth="8" tileheight="8">
<tileset firstgid="1" tilewidth="8" tileheight="8"><image source="sheet.png"/><tile id="0"><animation>
<frame tileid="0" duration="70"/><frame tileid="5" duration="110"/></animation></tile></tileset>
<layer width="3" height="2"><data encoding="csv">1,0,2147483650,3,1,536870916</data></layer></map>"""
CAST = """{"version": 2, "width": 6, "height": 2}
[0, "o", "$ ls"]
[0.07, "o", "\\r\\n\\u001b[31ma"]
[0.19, "o", " b\\r\\n$"]
"""


class Generator:
    """Styles: `crisp` keeps to whole pixels and so to few colours, `trails` never clears, `grid` is text."""

    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.chance = random.Random(seed)
        self.style = STYLES[seed % len(STYLES)]
        self.grid = self.style == "grid"
        self.soft = self.style in ("smooth", "trails")
        self.fps = self.chance.choice((10, 20, 25, 50))
        self.width = self.chance.randint(12, 24) if self.grid else self.chance.randint(50, 150)
        self.height = self.chance.randint(6, 10) if self.grid else self.chance.randint(40, 100)
        self.names = 0
        # Effects have their own random numbers, so that the rest of a seed's scene doesn't depend on them.
        self.effect_chance = random.Random(f"effects {seed}")

    def pick(self, *choices: str) -> str:
        return self.chance.choice(choices)

    def maybe(self, odds: float, *lines: str) -> list[str]:
        return list(lines) if self.chance.random() < odds else []

    def number(self, low: float, high: float) -> str:
        value = self.chance.uniform(low, high)
        return f"{value:.2f}" if self.soft and self.chance.random() < 0.7 else str(round(value))

    def length(self) -> str:
        return self.number(1, self.height / 2)

    def size(self) -> str:
        return f"({self.length()}, {self.length()})"

    def offset(self) -> str:
        reach = self.height / 3
        return f"({self.number(-reach, reach)}, {self.number(-reach, reach)})"

    def place(self) -> str:
        return f"({self.number(-3, self.width)}, {self.number(-3, self.height)})"

    def colour(self) -> str:
        name = self.pick(*COLOURS)
        return f"alpha({name}, {self.number(0.2, 0.9)})" if self.soft and self.chance.random() < 0.3 else name

    def changing(self, value: Callable[[], str], odds: float = 0.25) -> str:
        if self.chance.random() > odds:
            return value()
        first = self.chance.randint(0, 5)
        if self.chance.random() < 0.3:
            return f"frame % 7 < {first + 1} ? {value()} : {value()}"
        easing = self.pick("linear", "smoothstep", "hold") if self.soft else "hold"
        keys = f"{first}f: {value()}; {first + self.chance.randint(1, 6)}f: {value()}"
        return f"keys {self.pick('', 'loop', 'pingpong')} with {easing} {{ {keys} }}"

    def flag(self) -> str:
        return self.pick("true", "false", f"frame % {self.chance.randint(2, 6)} != 1")

    def paint(self) -> str:
        if not self.soft or self.chance.random() < 0.65:
            return self.changing(self.colour)
        colours = f"[{self.changing(self.colour)}, {self.colour()}, {self.colour()}]"
        return self.pick(f"linear_gradient({self.changing(self.offset)}, {self.place()}, {colours})",
                         f"radial_gradient({self.offset()}, {self.changing(self.length)}, {colours})")

    def paints(self, filled: bool = True) -> list[str]:
        lines = [f"fill: {self.paint()}"] if filled else []
        if self.grid:
            return lines + [f'char: "{self.pick("#", "o", "█")}"']
        if not self.soft or (filled and self.chance.random() < 0.5):
            return lines
        return (lines + [f"stroke: {self.paint()}",
                         f"stroke_width: {self.changing(lambda: self.number(1, 7))}",
                         f"cap: {self.pick('butt', 'round', 'square')}",
                         f"join: {self.pick('round', 'miter', 'bevel')}"]
                + self.maybe(0.3, f"dash: [{self.length()}, 3]", f"dash_offset: {self.changing(self.length)}")
                + self.maybe(0.3, f"trim: (0.1, {self.changing(lambda: self.number(0, 1.3), 0.7)})"))

    def shape(self, kind: str) -> list[str]:
        if kind == "line":
            return [f"from: {self.offset()}", f"to: {self.changing(self.offset)}"] + self.paints(False)
        if kind == "circle":
            lines = [f"radius: {self.changing(self.length)}"]
        elif kind == "polygon":
            points = ", ".join(self.changing(self.offset, 0.1) for _ in range(self.chance.randint(3, 6)))
            lines = [f"points: [{points}]", f"closed: {self.flag()}",
                     f"fill_rule: {self.pick('nonzero', 'evenodd')}"]
        elif kind == "path":
            a, b, c = self.length(), self.length(), self.pick(self.length(), "{frame}")
            lines = [f'd: "M0 0 C{a} -{b} {c} {a} {b} {c} a{a} {b} 20 0 1 -{a} 3 q-4 {c} -9 0 z"']
        else:
            lines = [f"size: {self.changing(self.size)}"]
            lines += self.maybe(0.4 * self.soft * (kind == "rect"), f"corner_radius: {self.length()}")
        return lines + self.paints()

    def text(self) -> list[str]:
        content = f'"{self.pick(*WORDS)}"'
        if self.chance.random() < 0.3:
            content = f'[{content}, {{ text: "span", fill: red, background: {self.colour()}, bold: true }}]'
        lines = [f"content: {content}", f"align: {self.pick('left', 'center', 'right')}"]
        if self.grid:
            return lines + [f"fill: {self.paint()}"]
        return (lines + [f"font_size: {self.changing(lambda: self.number(6, 26))}", f"bold: {self.flag()}",
                         f'font: "{self.pick("sans", "mono")}"']
                + self.maybe(0.3, "wrap: 40") + self.paints())

    def picture(self, kind: str) -> list[str]:
        lines = [f"flip_x: {self.flag()}", f"flip_y: {self.flag()}"]
        lines += self.maybe(0.4 * self.soft, "smooth: true")
        if kind == "pixels":
            legend = f'{{ "#": {self.changing(self.colour)}, "o": {self.colour()} }}'
            return lines + ['art: """\n  .##o.\n  #o.o#\n  #####\n  """', f"legend: {legend}"]
        lines += ['image: "sheet.png"', "cell: 8x8"]
        if kind == "tilemap":
            return lines + ['map: """\n  ab.a\n  .bba\n  """', 'legend: { "a": 1, "b": floor(frame / 4) }']
        return lines + ["state a { row: 0; frame_time: 2f; direction: pingpong }",
                        "state b { row: 1; frame_time: 1f; loop: false; resume: true }",
                        f'state: frame == {self.chance.randint(1, 8)} ? "b" : "a"']

    def own_lines(self, kind: str, depth: int) -> list[str]:
        if kind == "group":
            lines = [self.node(depth + 1) for _ in range(self.chance.randint(1, 3))]
            if not self.grid and self.chance.random() < 0.5:
                shape = self.pick("rect", "circle", "polygon") if self.soft else "rect"
                cover = self.shape(shape) + [f"position: {self.changing(self.offset, 0.5)}"]
                lines.append(f"mask {{ {shape} {{ {'; '.join(cover)} }} }}")
            return lines
        if kind == "flipbook":
            return ["frame_time: 3f"] + [f"rect {{ {'; '.join(self.shape('rect'))} }}" for _ in range(3)]
        if kind == "text":
            return self.text()
        return self.picture(kind) if kind in ("sprite", "pixels", "tilemap") else self.shape(kind)

    def motion(self, depth: int) -> list[str]:
        place = self.offset if depth else self.place
        roll = self.chance.random()
        if roll < 0.2:
            return ([f"position: {place()}", f"velocity: {self.offset()} / 2f",
                     f"edges: {self.pick('none', 'bounce', 'wrap', 'clamp', 'destroy')}"]
                    + self.maybe(0.5, f"gravity: (0, {2 * self.fps ** 2})", "drag: 0.3", "restitution: 0.8"))
        if roll < 0.35:
            return [f"position: {place()}",
                    f"timeline {self.pick('', 'loop')} {{ wait {self.chance.randint(0, 4)}f; together {{ "
                    f"self.x -> self.x + {self.length()} over 4f with {self.pick(*EASINGS)}; "
                    f"self.y -> {self.length()} over 2.5f }} }}"]
        if roll < 0.45:
            return [f"position: {place()} + polar(random(1, 9), 40deg * frame) * noise(5 * t)"]
        return [f"position: {self.changing(place, 0.3)}"]

    def looks(self) -> list[str]:
        start = self.chance.randint(0, 6)
        lines = (self.maybe(0.3, f"z: {self.changing(lambda: self.number(-2, 2), 0.6)}")
                 + self.maybe(0.15, f"visible: {self.flag()}")
                 + self.maybe(0.2, f"start: {start}f", f"end: {start + self.chance.randint(1, 7)}f")
                 + self.maybe(0.1, f"time_scale: {self.pick('0.5', '2')}"))
        if self.soft:
            lines += self.maybe(0.3, f"rotation: {self.changing(lambda: self.number(0, 200) + 'deg', 0.5)}")
            lines += self.maybe(0.3, f"scale: ({self.changing(lambda: self.number(-2, 3))}, 1.5)")
            lines += self.maybe(0.3, f"opacity: {self.changing(lambda: self.number(0, 1), 0.6)}")
            lines += self.maybe(0.3, f"anchor: {self.pick('center', 'bottom', 'top_right', '(0.2, 0.7)')}")
        elif not self.grid:
            lines += self.maybe(0.3, f"scale: {self.pick('2', '3')}")
        return lines

    def effects(self) -> list[str]:
        usual, self.chance = self.chance, self.effect_chance
        lines = self.maybe(0.12, f"blur: {self.changing(lambda: self.number(0, 7))}")
        lines += self.maybe(0.2, f"shadow: {self.changing(self.colour)}",
                            f"shadow_blur: {self.changing(lambda: self.number(0, 20))}",
                            f"shadow_offset: {self.changing(self.offset)}")
        lines += self.maybe(0.12, f"blend: {self.pick(*BLENDS)}")
        self.chance = usual
        return lines if self.soft else []

    def arrow(self) -> str:
        """A line with heads, on a box with four radii. Gradients span both."""
        usual, self.chance = self.chance, self.effect_chance
        colours = f"[{self.changing(self.colour)}, {self.colour()}]"
        angle = self.changing(lambda: self.number(0, 360) + "deg")
        paints = f"linear_gradient({angle}, {colours})", f"radial_gradient({colours})"
        points = ", ".join(self.changing(self.offset) for _ in range(self.chance.randint(2, 5)))
        line = [f"points: [{points}]", f"closed: {self.flag()}", f"stroke: {self.pick(*paints, 'navy')}",
                f"stroke_width: {self.changing(lambda: self.number(1, 6))}",
                f"cap: {self.pick('butt', 'round')}", f"marker_start: {self.pick(*MARKERS)}",
                f"marker_end: frame < 6 ? {self.pick(*MARKERS)} : {self.pick(*MARKERS)}",
                f"trim: (0, {self.changing(lambda: self.number(0, 1), 0.7)})", *self.effects()]
        radii = self.changing(lambda: f"[{', '.join(self.length() for _ in range(4))}]")
        box = [f"position: {self.changing(self.place)}", f"size: {self.changing(self.size)}",
               f"corner_radius: {radii}", f"fill: {self.pick(*paints)}", *self.effects()]
        self.chance = usual
        return f"rect {{ {'; '.join(box)}; polygon {{ {'; '.join(line)} }} }}"

    def card(self) -> str:
        """A rounded rectangle with a shadow, whose child is now within it and now not."""
        usual, self.chance = self.chance, self.effect_chance
        lines = [f"position: {self.changing(self.place)}", f"size: {self.size()} + (20, 20)",
                 f"corner_radius: {self.length()}", f"shadow: {self.colour()}",
                 f"shadow_blur: {self.changing(self.length)}", f"shadow_offset: {self.offset()}",
                 f"circle {{ radius: 2; position: (12, 12) + ({self.changing(self.offset, 0.8)}) }}"]
        lines += self.paints() + self.maybe(0.3, f"opacity: {self.changing(lambda: self.number(0, 1), 0.6)}")
        self.chance = usual
        return f"rect {{ {'; '.join(lines)} }}"

    def tour(self) -> str:
        """A camera that glides over a layout, whose children change size, come, go and morph."""
        usual, self.chance = self.chance, random.Random(f"tour {self.seed}")
        children = [f"rect aim {{ {'; '.join(self.shape('rect'))} }}",
                    f"rect {{ size: glide({self.changing(self.size, 1)}, 3f); start: 2f; end: 9f }}",
                    f"column {{ for i in range(2) {{ rect {{ {'; '.join(self.shape('rect'))} }} }} }}"]
        view = [f"position: {self.offset()}", f"size: {self.size()} * 3",
                f"focus: ago(point(aim, top_left) + ({self.changing(self.offset, 1)}), 2f)"]
        if self.soft:
            children += [f"polygon from {{ {'; '.join(self.shape('polygon'))} }}",
                         f"path {{ d: morph(from, aim, frame / 9); {'; '.join(self.paints())} }}"]
            view += [f"zoom: glide({self.changing(lambda: self.number(1, 3), 0.6)}, 4f)"]
            view += self.maybe(0.4, "roll: frame * 7deg")
        layout = [f"gap: {self.changing(lambda: self.number(-1, 4))}", f"padding: {self.number(0, 3)}",
                  f"align: {self.pick('start', 'center', 'end')}", *self.paints()]
        layout += self.maybe(0.4, f"width: {self.width // 2}", "wrap: true", "justify: between")
        self.chance = usual
        return f"camera {{ {'; '.join(view)}; row {{ {'; '.join(layout + children)} }} }}"

    def node(self, depth: int) -> str:
        kinds = ["rect", "flipbook"] + ["group"] * (2 if depth < 2 else 0)
        if self.style != "crisp":
            kinds += ["circle", "ellipse", "line", "polygon", "path", "text", "text"]
        if not self.grid:
            kinds += ["sprite", "pixels", "tilemap"]
        kind = self.pick(*kinds)
        lines = self.own_lines(kind, depth) + self.motion(depth) + self.looks()
        self.names += 1
        body = "".join(line + self.pick("\n", " ;", "  // note\n\n", ";/* note */ ") for line in lines)
        body += "; ".join(self.effects())
        return f"{'sprite' if kind == 'flipbook' else kind} n{self.names} {{{body}}}"

    def colliders(self) -> str:
        shape = "circle { radius: 5" if self.soft else "rect { size: 3x3"
        return (f"for i in range(4) {{ {shape}; fill: {self.colour()}; collide: true; mass: 1 + i\n"
                f"position: scene.size * (i + 1) / 5; edges: bounce\n"
                f"velocity: scene.size * (1.5 - i) / 20f + random((-9, -9), (9, 9)) }} }}")

    def emitter(self) -> str:
        """Copies of any node, born on frames and between them."""
        return (f"emitter {{ position: scene.size * random((0, 0), (0.3, 0.3)); when: frame % 5 < 2\n"
                f"count: 1; rate: 1 / 1.7f; life: random(2f, 6f); {self.node(1)} }}")

    def placed(self, kind: str, lines: list[str]) -> str:
        return f"{kind} {{ {'; '.join(lines + self.motion(0) + self.looks() + self.effects())} }}"

    def box(self) -> list[str]:
        """The size and fit of a picture."""
        sizes = f"size: {self.changing(self.size)} * 2", f"width: {self.changing(self.length)} * 2"
        return self.maybe(0.8, self.pick(*sizes)) + [f"fit: {self.pick('contain', 'cover', 'stretch')}"]

    def bitmap(self) -> list[str]:
        corner = self.changing(lambda: f"({self.number(0, 6)}, {self.number(0, 4)})")
        return (self.box() + [f"smooth: {self.flag() if self.soft else 'false'}"]
                + self.maybe(0.4, f"crop: [{corner}, 14x9]")
                + self.maybe(0.4 * self.soft, f"corner_radius: {self.changing(self.length)}"))

    def image(self) -> str:
        return self.placed("image", [f'file: "{self.pick("sheet.png", "photo.jpg")}"', *self.bitmap()])

    def video(self) -> str:
        return self.placed("video", [f'file: "{self.pick("reel.apng", "reel.apng", "reel.cast")}"',
                                     f"loop: {self.pick('true', 'false')}", *self.bitmap(),
                                     f"from: {self.pick('0s', '0.05s', '0.2s')}"])

    def drawing(self) -> str:
        lines = ['file: "drawing.svg"', f"color: {self.changing(self.colour)}", *self.box()]
        lines += self.maybe(0.3, f"fill: {self.paint()}") + self.maybe(0.5, "trim: (0, frame / 9)")
        lines += self.maybe(0.4, 'part: "b"') + self.maybe(0.5, 'hide: frame < 5 ? ["a"] : []')
        return self.placed("svg", lines)

    def lettering(self) -> str:
        """Spans in several faces, whose pieces move."""
        span = '{ text: "fj Åy", fill: red }'
        lines = []
        if not self.grid:
            span = (f'{{ text: "fj Åy", font: "{self.pick("inter", "mono")}", font_weight: 700, '
                    f"font_size: {self.number(6, 20)}, italic: true, underline: true, "
                    f"background: {self.colour()} }}")
            lines = ['font: "inter"', f"font_weight: {self.changing(lambda: self.number(100, 900))}",
                     f"letter_spacing: {self.changing(lambda: self.number(-1, 3))}",
                     'font_features: ["tnum"]']
        for piece in self.chance.sample(("letter", "word", "line"), self.chance.randint(1, 3)):
            moves = [f"position: {self.changing(self.offset, 0.7)} * self.index / self.count"]
            moves += self.maybe(0.4, f"fill: {self.paint()}")
            moves += self.maybe(0.5 * self.soft, "rotation: random(-9deg, 9deg) * frame", "scale: 1.2")
            moves += self.maybe(0.5 * self.soft, "opacity: clamp(frame / 3 - self.index / 2, 0, 1)")
            lines.append(f"each {piece} {{ {'; '.join(moves)} }}")
        return self.placed("text", [f'content: ["11 to\\n", {span}]', *lines, *self.paints()[:1]])

    def code(self) -> str:
        """Code that is edited, and a box that follows a word of it."""
        before, after = self.chance.sample(CODE, 2)
        lines = [f'content: "{before}"', f'language: "{self.pick("c", "python", "anim")}"',
                 f'theme: "{self.pick("dark", "light")}"', f"line_numbers: {self.pick('true', 'false')}",
                 f'timeline {{ self.focus -> [2] over 3f; self.content -> "{after}" over 5.5f }}']
        lines += [] if self.grid else [f"font_size: {self.number(6, 14)}"]
        return (f"code listing {{ position: {self.place()} / 2; {'; '.join(lines + self.effects())} }}\n"
                'rect { position: locate(listing, "f").position; size: locate(listing, "f").size; z: -1 }')

    def pile(self) -> str:
        """Bodies that come to rest on each other, and on tiles where there can be any."""
        shape = self.pick("rect { size: 3x2", "circle { radius: 3") if self.soft else "rect { size: 2x2"
        tiles = self.pick('file: "map.tmx"', 'image: "sheet.png"; cell: 6x6; margin: 1; spacing: 2; '
                          'map: "a.a\\naaa"; legend: { a: 2 }')
        floor = "" if self.grid else f"tilemap {{ {tiles}; y: scene.height - 20; solid: true }}"
        return (f"group {{ for i in range(5) {{ {shape}; fill: {self.colour()}; collide: true\n"
                "position: (random(3, 12), i * scene.height / 9); velocity: (random(-1, 2) / 1f, 0)\n"
                f"gravity: (0, {self.height * self.fps ** 2 // 25}); edges: bounce\n"
                f"friction: 0.4; restitution: 0.3 }} }}; {floor} }}")

    def standard(self, library: str) -> str:
        """Components of one file of the standard library, shrunk to fit."""
        rows = ", ".join(f'{{ k: "{key}", a: {self.number(1, 9)}, b: {self.number(1, 9)} }}' for key in "xyz")
        chart = f"{{ rows: [{rows}]; size: 200x120; progress: min(frame / 9, 1) }}"
        route = self.pick("straight", "curved", "elbow")
        frame = self.pick("window", "browser", "terminal")
        change = f'transition: "{self.pick("fade", "push", "wipe", "iris")}"; transition_time: 3f'
        nodes = {
            "charts": f"{self.pick('line', 'area', 'bar', 'pie')}_chart {chart}\n"
                      "axes graph { x_limits: (0, 2); y_limits: (0, 9); size: 120x90; x: 100\n"
                      "plot { on: graph; points: [(0, 1), (1, 7), (2, 3)]; progress: frame / 12 } }\n"
                      'legend { labels: ["a", "b"]; y: 100 }',
            "diagram": f'box one {{ label: "a"; note: "b"; icon: "drawing.svg"; position: {self.place()} }}\n'
                       'box two { label: "c"; position: (190, 120 - 5 * frame) }\n'
                       f'connector {{ from: one; to: two; route: "{route}"; label: "d"; packet: frame/12 }}',
            "screen": f"{frame} {{ size: 180x90; position: {self.changing(self.place)} }}\n"
                      f"pointer {{ position: {self.changing(self.place, 1)}; clicks: [2f] }}\n"
                      'caption { content: "a b"; font_size: 9; start: 1f }',
            "slides": f"slide one {{ duration: 4f; fill: {self.colour()}; {change}; {self.node(1)} }}\n"
                      f"slide {{ after: one; duration: 5f; {change}; loop_to: one; {self.node(1)} }}",
        }
        return f'import "@std/{library}"\ngroup {{ scale: 0.5; z: -1; {nodes[library]} }}'

    def extras(self) -> list[str]:
        """A few of the costlier things, with random numbers of their own."""
        usual, self.chance = self.chance, random.Random(f"extras {self.seed}")
        makers = [self.pile] + [self.lettering, self.code] * (self.style != "crisp")
        makers += [] if self.grid else [self.image, self.video]
        makers += [self.drawing] * self.soft
        nodes = [maker() for maker in makers if self.chance.random() < 0.6]
        libraries = ("charts", "diagram", "screen", "slides", "charts")
        nodes += [self.standard(libraries[self.seed // 2 % 5])] if self.style == "smooth" else []
        self.chance = usual
        return nodes

    def source(self) -> str:
        scene = [f"{'grid' if self.grid else 'size'}: {self.width}x{self.height}", f"fps: {self.fps}",
                 f"duration: {FRAMES}f", f"seed: {self.chance.randint(0, 99)}",
                 f"background: {self.pick('transparent', self.pick(*COLOURS), self.paint())}"]
        if self.grid:
            scene += ["cell: 6x12"]
        elif self.soft:
            scene += self.maybe(0.4, f"scale: {self.pick('0.75', '1.5', '2')}")
            scene += self.maybe(0.2, "snap: true")
        else:
            scene += ["snap: true"] + self.maybe(0.4, "scale: 3")
        scene += self.maybe(1 if self.style == "trails" else 0.1, "clear: false")
        nodes = [self.node(0) for _ in range(self.chance.randint(3, 10))] + self.maybe(0.5, self.colliders())
        nodes += [self.card(), self.arrow()] if self.soft else []
        nodes += [self.tour(), self.emitter()]
        scene += [] if self.grid else self.maybe(0.15, "pixelate: true")
        nodes += self.extras()
        scene += ["physics: precise"] * (self.seed % 5 < 2)
        # One thing always moves, so that no seed gives a still.
        nodes.append("rect { x: frame; size: 1x1; fill: lime; z: 9 }")
        return "\n".join([f"scene {{ {'; '.join(scene)} }}", *nodes, ""])

    def sheet(self) -> Image.Image:
        inks = [(230, 57, 70, 255), (29, 53, 87, 255), (250, 220, 90, 255), (0, 0, 0, 0)]
        inks += [(40, 200, 120, 100)] if self.soft else []
        pixels = self.chance.choices(inks, k=32 * 16)
        return Image.frombytes("RGBA", (32, 16), b"".join(map(bytes, pixels)))


def write_random_scene(seed: int, folder: Path) -> int:
    """Writes scene.anim and the files that it reads, and returns its fps, which divides 100."""
    generator = Generator(seed)
    (folder / "scene.anim").write_text(generator.source(), encoding="utf-8")
    sheet = generator.sheet()
    sheet.save(folder / "sheet.png")
    sheet.convert("RGB").resize((150, 90)).save(folder / "photo.jpg")
    pictures = [sheet.copy() for _ in range(4)]
    for i, picture in enumerate(pictures):
        picture.paste("white", (7 * i, 3, 7 * i + 5, 9))
    pictures[0].save(folder / "reel.apng", save_all=True, append_images=pictures[1:], duration=70)
    for name, text in ("drawing.svg", DRAWING), ("map.tmx", TILED_MAP), ("reel.cast", CAST):
        (folder / name).write_text(text)
    return generator.fps
