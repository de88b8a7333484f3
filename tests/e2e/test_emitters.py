"""Emitters through the command. Their rules are in tests/language/emitters."""

import struct

from pictures import assert_same_frames, read_folder

MASK = (1 << 64) - 1

SPRAY = """
scene { size: 48x48; fps: 10; duration: 1.2s; physics: precise }
rect { y: 40; size: 48x8; collide: true }
emitter {
  x: 8 + 25 * t; rate: 17; life: random(0.3s, 0.9s)
  let words = once(["{scene.t:.1f}"])
  circle drop { radius: 2; gravity: (0, 300); collide: true; fill: red }
  timeline { wait 0.13s; drop.fill -> blue over 0.2s }
  emitter { position: drop.position; rate: 9; life: 0.2s; rect { size: (len(words[0]), glide(t, 0.1s) * 9) } }
}
"""


def mix(identity, *parts):
    for part in parts:
        z = ((identity ^ part) + 0x9e3779b97f4a7c15) & MASK
        z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9 & MASK
        z = (z ^ z >> 27) * 0x94d049bb133111eb & MASK
        identity = z ^ z >> 31
    return identity


def hashed(name):
    value = 0xcbf29ce484222325
    for byte in name.encode():
        value = (value ^ byte) * 0x100000001b3 & MASK
    return value


def test_random_follows_the_published_formula(animc, scene):
    seed = struct.unpack("<Q", struct.pack("<d", 7))[0]

    def unit(*parts):
        return (mix(0, *parts, 0, seed) >> 11) / 2**53

    xs = [unit(hashed("dust"), n, hashed("speck"), hashed("x")) for n in range(4)]
    lives = [1 + unit(hashed("dust"), n, hashed("life")) for n in range(4)]
    animc("check", "--strict", scene(f"""
        scene {{ duration: 0.4s; fps: 10; seed: 7 }}
        emitter dust {{
          x: random(0, 1); rate: 10; life: random(1s, 2s)
          let n = once(frame)
          rect speck {{ size: 1x1; x: random(0, 1) }}
          assert speck.x == {xs}[n] and dust.life == {lives}[n]
        }}
        assert dust.x == {unit(hashed("dust"), hashed("x"))} and dust.alive == frame + 1"""))


def test_pictures_between_frames_change_no_frame(animc, scene, tmp_path):
    animc(scene(SPRAY), "-o", "own/%03d.png")
    animc("scene.anim", "--fps", 30, "-j", 3, "-o", "fine/%03d.png")
    animc("scene.anim", "--frames", "7:", "-o", "late/%03d.png")
    own = read_folder(tmp_path / "own")
    assert len({frame.tobytes() for frame in own}) == 12
    assert_same_frames(read_folder(tmp_path / "fine")[::3], own)
    assert_same_frames(read_folder(tmp_path / "late"), own[7:])


def test_copies_that_have_gone_count_towards_no_limit(animc, scene):
    source = "scene { duration: 6s }\nemitter dust { rate: 20000; life: 0.01s; rect { size: 1x1 } }"
    trace = animc("trace", scene(source), "dust.alive", "--frames", "last")
    assert trace.stdout.split(",")[-1] == "200\n"
