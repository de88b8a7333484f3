"""The formulas under "Frozen formulas" in docs/language.md, written again from that text."""

import math
import struct
from functools import reduce

import pytest

WRAP = 2**64


def mix(a, b):
    z = ((a ^ b) + 0x9e3779b97f4a7c15) % WRAP
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9 % WRAP
    z = (z ^ z >> 27) * 0x94d049bb133111eb % WRAP
    return z ^ z >> 31


def name_hash(name):
    return reduce(lambda h, byte: (h ^ byte) * 0x100000001b3 % WRAP, name.encode(), 0xcbf29ce484222325)


def bits(x):
    return int.from_bytes(struct.pack(">d", x + 0.0), "big")


def unit(h):
    return (h >> 11) / 2**53


def draw_hash(parts, seed):
    identity = reduce(mix, (name_hash(part) if isinstance(part, str) else part for part in parts), 0)
    return mix(identity, bits(seed))


def noise(x, seed):
    def level(k):
        return 2 * unit(mix(mix(name_hash("noise"), bits(seed)), bits(k))) - 1

    k = math.floor(x)
    u = x - k
    return level(k) + (level(k + 1) - level(k)) * (u * u * u * (u * (u * 6 - 15) + 10))


def spring(b, u):
    d, w = 6 * (1 - b), 8 * math.pi * b
    s = math.sin(w * u) / w if w else u
    return 1 - (1 - u)**2 * math.exp(-d * u) * (math.cos(w * u) + (d + 2) * s)


@pytest.fixture
def values(animc, scene):
    def trace(source, expressions, seed=0):
        name = scene(f"scene {{ seed: {seed}; duration: 1f }}\n{source}")
        row = animc("trace", name, *expressions).stdout.splitlines()[1]
        return pytest.approx([float(cell) for cell in row.split(",")[2:]], rel=1e-8, abs=1e-9)

    return trace


# R is a call of random(0, 1).
PLACES = [
    ("let é = R", "é", ["é", 0]),
    ("param p = R", "p", ["p", 0]),
    ("let a = [R, R]", "a[1]", ["a", 1]),
    ("let a = random(0 * R, 1)", "a", ["a", 1]),
    ("let a = [R for i in range(3)]", "a[2]", ["a", 2, 2]),
    ("fn f() = R\nlet a = [R, f()]", "a[1]", ["a", 1]),
    ("group g { position: (R, R) }", "g.y", ["g", "y", 0]),
    ("rect r { size: (R, R) }", "r.height", ["r", "height", 0]),
    ("group {}\ngroup named {}\ngroup { group g { z: R } }", "g.z", ["group", 1, "g", "z", 0]),
    ("for i in range(3) { group {} }\nfor i in range(3) { group { group g { x: R } } }", "g[2].x",
     [2, "group", 1, "g", "x", 0]),
    ("for i in [0] { let a = 0 }\nfor i in range(2) { let a = R; group g { x: a } }", "g[1].x",
     [1, "a", 1, 0]),
    ("component C(a) { x: a }\nC c { a: R }", "c.x", ["c", "a", 0]),
    ("let a = 0\ntimeline { a -> 1 over 0s; a = R }", "a", ["timeline", 2, 0, 0]),
    ("let a = 0\ntimeline { a -> 1 over R; mark m }", "m", ["timeline", 1, 0]),
    ("timeline { wait R; mark m }", "m", ["timeline", 0, 0]),
]


@pytest.mark.parametrize("source, expression, parts", PLACES)
def test_random_follows_its_place(values, source, expression, parts):
    assert [unit(draw_hash(parts, 0))] == values(source.replace("R", "random(0, 1)"), [expression])


@pytest.mark.parametrize("seed", [0, 7, -2.5])
def test_random_numbers_angles_and_vectors(values, seed):
    source = "let n = random(-3, 5); let a = random(0deg, 1turn); let v = random((0, 10), (4, 30))"
    n, a, v = (draw_hash([name, 0], seed) for name in "nav")
    expected = [-3 + 8 * unit(n), 360 * unit(a), 4 * unit(v), 10 + 20 * unit(mix(v, 1))]
    assert expected == values(source, "nav", seed)


@pytest.mark.parametrize("seed", [0, 7])
def test_noise(values, seed):
    xs = [-3.75, -1, -0.25, 0, 0.1, 0.5, 1, 1234.567]
    assert [noise(x, seed) for x in xs] == values("", [f"noise({x})" for x in xs], seed)


def test_spring(values):
    cases = [(b, u) for b in (0, 0.3, 1) for u in (0.01, 0.2, 0.5, 0.9)]
    assert [spring(b, u) for b, u in cases] == values("", [f"spring({b})({u})" for b, u in cases])
