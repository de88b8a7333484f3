"""The page of `animc serve`, in headless Chromium."""

import base64
import contextlib
import io
import os
import re
import shlex
import shutil
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from preview import TIMEOUT, serving

webdriver = pytest.importorskip("selenium.webdriver")
Keys = webdriver.Keys
pytestmark = [pytest.mark.tools, pytest.mark.skipif(not shutil.which("chromedriver"), reason="no Chromium")]

ROOT = Path(__file__).parents[2]
WALKER = """\
param tint = #ff0000
scene { size: 200x100; fps: 10; duration: 4s; background: #000080 }
rect walker { position: keys with linear { 0s: (0, 40); 4s: (160, 40) }; size: 20x20; fill: tint }
circle late { position: (150, 15); radius: 8; start: 1s; end: 3s; fill: white }
timeline { wait 1s; mark one; late.radius -> 12 over 1s; wait 0.5s; mark two }
"""


class Page:
    def __init__(self, driver, server):
        self.driver, self.server = driver, server

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def script(self, body, *args):
        return self.driver.execute_script(body, *args)

    def text(self, selector):
        return self.script("return [...document.querySelectorAll(arguments[0])]"
                           ".filter((each) => each.checkVisibility()).map((each) => each.textContent)"
                           ".join('|')", selector)

    def keys(self, *keys):
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()

    def until(self, read, wanted=True):
        deadline = time.monotonic() + TIMEOUT / 3
        while (found := read()) != wanted and time.monotonic() < deadline:
            time.sleep(0.02)
        assert found == wanted

    def shows(self, selector, text):
        self.until(lambda: self.text(selector), text)

    def frame(self):
        return int(self.find("#canvas").get_attribute("data-frame") or -1)

    def pixels(self):
        url = self.script("return document.getElementById('canvas').toDataURL()")
        return np.array(Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))).convert("RGBA"))

    def has_pixel(self, x, y, *colour):
        self.until(lambda: list(self.pixels()[y, x, :3]), list(colour))

    def point_at(self, selector, across, down=0.5, after=None):
        """Actions that move the mouse to fractions of an element's box. A drag must be one chain of them."""
        box = self.find(selector).rect
        actions = after or webdriver.ActionChains(self.driver, duration=0)
        actions.w3c_actions.pointer_action.move_to_location(round(box["x"] + across * box["width"]),
                                                            round(box["y"] + down * box["height"]))
        return actions

    def resize(self, width, height, scheme="light"):
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia",
                                    {"features": [{"name": "prefers-color-scheme", "value": scheme}]})


@pytest.fixture(scope="module")
def driver():
    """It asks for reduced motion, so the page starts paused."""
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    flags = ("headless disable-gpu disable-quic no-first-run disable-background-networking disable-sync "
             "disable-component-update force-prefers-reduced-motion window-size=1280,900").split()
    for flag in flags + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    service = webdriver.chrome.service.Service(shutil.which("chromedriver"))
    with webdriver.Chrome(service=service, options=options) as driver:
        driver.set_script_timeout(TIMEOUT)
        yield driver


@pytest.fixture
def open_page(animc_path, driver, tmp_path):
    """Any error in the page's scripts, and any breach of its security policy, fails the test."""
    with contextlib.ExitStack() as stack:
        def open_page(*args):
            page = Page(driver, stack.enter_context(serving(animc_path, *args, cwd=tmp_path)))
            page.resize(1280, 800)
            driver.get(page.server.address)
            page.until(lambda: page.frame() == 0 or page.text("#status") == "Error")
            assert page.frame() == 0, page.text("#problem-list")
            return page

        yield open_page
        driver.get("about:blank")
        assert [entry for entry in driver.get_log("browser") if entry["source"] != "network"] == []


@pytest.fixture
def page(open_page, scene):
    return open_page(scene(WALKER))


def test_the_keys_seek_and_show_the_rendered_pixels(animc, page, tmp_path):
    assert page.text(".mark") == "one|two"
    for keys, frame in [(Keys.RIGHT * 3, 3), (Keys.LEFT, 2), ("l", 12), ("]", 25), ("[", 10), (Keys.END, 39),
                        (Keys.RIGHT + "j", 29), (Keys.HOME, 0), ("]]", 25)]:
        page.keys(keys)
        page.until(page.frame, frame)
    animc("scene.anim", "--frames", 25, "-o", "frame.png")
    assert np.array_equal(page.pixels(), np.array(Image.open(tmp_path / "frame.png").convert("RGBA")))


def test_the_mouse_scrubs_and_sets_the_loop(page):
    press = page.point_at("#scrub", 0.11).click_and_hold()
    page.point_at("#scrub", 0.51, -3, after=press).release().perform()
    page.until(page.frame, 20)
    page.find(".mark").click()
    page.until(page.frame, 10)
    page.point_at("#scrub", 0.74, after=page.point_at("#range-out", 0.5).click_and_hold()).release().perform()
    page.shows("#range-text", "Loop 0–3 s")
    assert page.frame() == 10


def watch_frames(page, count):
    """The next frames that show, each with the page's time in seconds."""
    return page.driver.execute_async_script("""
        const [count, done] = arguments, canvas = document.getElementById("canvas"), seen = [];
        new MutationObserver((_, observer) => {
          if (seen.push([Number(canvas.dataset.frame), performance.now() / 1000]) === count) {
            observer.disconnect();
            done(seen);
          }
        }).observe(canvas, {attributeFilter: ["data-frame"]});""", count)


@pytest.mark.parametrize("keys, rate", [("", 10), (">", 20)])
def test_it_plays_by_the_clock(open_page, scene, keys, rate):
    page = open_page(scene(WALKER.replace("duration: 4s", "duration: 400s")))
    page.keys(keys + " ")
    # A frame can be late on a busy machine, but never early. So the earliest of each half are compared.
    lateness = [time - frame / rate for frame, time in watch_frames(page, 2 * rate + 1)[1:]]
    assert min(lateness[:rate]) == pytest.approx(min(lateness[rate:]), abs=0.1)


def test_it_keeps_to_the_loop_and_can_stop_at_its_end(page):
    page.keys("l", "i", Keys.RIGHT * 3, "o", " ")
    frames = [frame for frame, _ in watch_frames(page, 12)]
    assert set(frames) <= {10, 11, 12, 13} and frames != sorted(frames)
    page.keys("r")
    page.until(lambda: page.find("#play").get_attribute("aria-label"), "Play")
    assert page.frame() == 13


def test_playing_does_no_needless_work(open_page, scene):
    page = open_page(scene(WALKER.replace("fps: 10", "fps: 20")))
    page.script("""
        window.moves = window.shown = 0;
        const count = (id, name, add) => new MutationObserver((changes) => add(changes.length))
          .observe(document.getElementById(id), {attributeFilter: [name]});
        count("playhead", "style", (more) => (moves += more));
        count("canvas", "data-frame", (more) => (shown += more));""")
    page.keys(" ")
    watch_frames(page, 20)
    assert page.script("return moves <= shown")
    page.keys(" ", "io", " ")
    time.sleep(1)
    shown = page.script("return shown")
    time.sleep(0.5)
    assert page.script("return shown") == shown and page.find("#play").get_attribute("aria-label") == "Pause"
    page.keys("x")
    watch_frames(page, 3)


def test_a_save_keeps_the_position_and_the_selection(page, scene):
    page.keys("ll", Keys.DOWN)
    page.shows("#node-name", "walker")
    scene("rect { size: 1x1 }\n" + WALKER.replace("#ff0000", "#00ff00").replace("fps: 10", "fps: 20"))
    page.has_pixel(90, 50, 0, 255, 0)
    page.shows("#place", "scene.anim:4:1")
    assert (page.frame(), page.text("#time"), page.text("#node-name")) == (40, "2.00", "walker")


def test_an_error_shows_over_the_last_good_picture(page, scene):
    scene(WALKER.replace("fill: tint", "fil: tint"))
    page.shows("#status", "Error")
    assert "fil: tint" in page.text("#problem-list") and "did you mean `fill`?" in page.text(".hint")
    page.keys("ll")
    page.has_pixel(90, 50, 255, 0, 0)
    scene(WALKER)
    page.shows("#status", "Live")
    assert page.text("#problems") == ""


def test_an_error_in_a_frame_stops_playing(open_page, scene):
    page = open_page(scene(WALKER + 'assert t < 0.3s, "too late"\n'))
    page.keys(" ")
    page.until(lambda: "too late" in page.text("#problem-list"))
    page.until(lambda: page.find("#play").get_attribute("aria-label"), "Play")
    page.keys(Keys.HOME)
    page.shows("#status", "Live")


def test_a_slow_seek_gives_way_to_the_next(open_page, scene):
    page = open_page(scene("scene { size: 99x99; fps: 100; duration: 9000s }\nfor i in range(400) {\n"
                           "circle { x: i / 4; radius: 2; velocity: (i, 50); edges: bounce\n"
                           "collide: true } }"))
    page.keys(Keys.END)
    page.shows("#status", "Drawing")
    page.keys(Keys.HOME, Keys.RIGHT)
    page.until(page.frame, 1)


def test_the_timeline_shows_lifetimes_keys_and_steps(page):
    def span(selector):
        box, scrub = page.find(selector).rect, page.find("#scrub").rect
        return [round(4 * (x - scrub["x"]) / scrub["width"], 1) for x in (box["x"], box["x"] + box["width"])]

    assert page.text(".label") == "walkerrect|latecircle"
    assert span(".row:last-child .life") == [1, 3] and span(".step") == [1, 2] and span(".between") == [0, 4]


def test_a_click_selects_a_node_and_the_coordinates_can_be_copied(page):
    page.driver.execute_cdp_cmd("Browser.grantPermissions",
                                {"permissions": ["clipboardReadWrite", "clipboardSanitizedWrite"]})
    page.keys("1ll")
    page.until(page.frame, 20)
    page.point_at("#picture", 0.45).click().perform()
    page.shows("#node-name", "walker")
    assert page.text("#properties > *").startswith("position|(80, 40)|")
    assert page.text("#place") == "scene.anim:3:1" and page.text("#excerpt").startswith("rect walker {")
    assert page.find("#box").get_attribute("d") == "M80,40L100,40L100,60L80,60Z"
    page.until(lambda: page.find("#trail").get_attribute("d")[:15], "M0,40L4,40L8,40")
    page.keys("c")
    page.shows("#toast", "Copied (90, 50)")
    assert page.script("return navigator.clipboard.readText()") == "(90, 50)"
    page.keys(Keys.RIGHT)
    page.until(lambda: page.find("#box").get_attribute("d")[:6], "M84,40")
    page.point_at("#picture", 0.9, 0.9).click().perform()
    page.shows("#node-name", "")


def test_the_keyboard_reaches_every_control_and_any_node(page):
    reached = set()
    for _ in range(25):
        page.keys(Keys.TAB)
        reached.add(page.script("return document.activeElement.id"))
    assert set("theme picture zoom node-tab play frame set-in repeat speed scrub rows".split()) <= reached
    unnamed = page.script("return [...document.querySelectorAll('button, input, select')].filter((each) => "
                          "each.checkVisibility() && !each.ariaLabel && !each.textContent && "
                          "!each.labels[0])")
    assert unnamed == []
    page.keys("ll")
    page.until(lambda: page.keys(Keys.TAB) or page.script("return document.activeElement.id"), "picture")
    page.keys(Keys.LEFT * 3, Keys.ENTER)
    page.shows("#node-name", "walker")
    assert page.text("#coordinates") == "(97, 50)" and page.frame() == 20
    page.keys("?")
    assert "Play or pause" in page.text("#key-list")


def test_zoom_shows_crisp_pixels_on_each_backdrop(open_page, scene):
    page = open_page(scene("scene { size: 4x1; background: transparent }\n"
                           "rect { size: 1x1; x: 1; fill: red }"))
    page.keys("1", "+" * 6, "b")
    page.shows("#zoom", "1200%")

    def row():
        shot = Image.open(io.BytesIO(page.find("#picture").screenshot_as_png)).convert("RGB")
        return [shot.getpixel((x, 6)) for x in range(4, 44)]

    assert set(row()) == {(255, 255, 255), (255, 0, 0)} and row().count((255, 0, 0)) == 12
    page.keys("b")
    assert set(row()) == {(0, 0, 0), (255, 0, 0)}
    page.keys("b")
    assert len(set(row())) == 3


def test_each_parameter_has_a_fitting_control(open_page, scene):
    page = open_page(scene("""\
param n = 4
param turn = 90deg
param at = (1, 2)
param tint = #ff000080
param on = true
param say = "hi"
param how = ease_out
param rows = [{ a: 1, b: "x: y" }]
scene { size: 20x20 }
text shown { content: "{n} {turn} {at} {tint} {on} {say} {how(0.25)} {rows[0].a}" }
"""), "-D", "n=5")
    page.keys(Keys.DOWN, "p")
    controls = page.script("return [...document.querySelectorAll('.controls > *')]"
                           ".map((each) => `${each.type} ${each.value}`)")
    assert controls == ["range 5", "text 5", "range 90", "text 90deg", "text 1", "text 2", "color #ff0000",
                        "text #ff000080", "checkbox on", "text hi", "select-one ease_out",
                        'textarea [{ "a": 1, "b": "x: y" }]']
    easings = page.script("return [...document.querySelectorAll('#param-6 option')].map((each) => each.text)")
    source = (ROOT / "src/scene/easing.c").read_text().partition("named_easings[] = {")[2]
    assert set(easings) == set(re.findall(r'\{"(\w+)", \{', source)) | {
        f"ease_{way}_{name}" for name in re.findall(r'PENNER\("(\w+)"', source)
        for way in ("in", "out", "in_out")}
    everything = Keys.CONTROL + "a" + Keys.NULL
    page.find("#param-0").send_keys(Keys.RIGHT * 2)
    page.find("#param-1").send_keys(Keys.LEFT)
    page.find("#param-2").send_keys(everything, "7", Keys.ENTER)
    page.find("#param-3 + input").send_keys(everything, "blue", Keys.ENTER)
    page.find("#param-4").send_keys(" ")
    page.find("#param-5").send_keys(" k l")
    page.find("#param-6").send_keys("linear")
    page.find("#param-7").send_keys(everything, '[{"a": 3, "b": ""}]', Keys.TAB)
    page.find("#node-tab").click()
    page.until(lambda: '"7 89deg (7, 2) #0000ff false hi k l 0.25 3"' in page.text("#properties"))
    page.find("#params-tab").click()
    page.find(".param button").click()
    page.until(lambda: page.find("#param-0 + input").get_attribute("value"), "4")


def test_a_refused_value_can_always_be_reset(open_page, scene):
    page = open_page(scene(WALKER), scene(WALKER, "other.anim"))
    page.keys("p")
    for leaves_and_returns in (False, True):
        page.find("#param-0 + input").send_keys("zz", Keys.ENTER)
        page.shows("#status", "Error")
        if leaves_and_returns:
            page.keys(Keys.ESCAPE, Keys.PAGE_DOWN)
            page.shows("#status", "Live")
            page.keys(Keys.PAGE_UP)
            page.shows("#status", "Error")
        assert page.find(".param input:not([type])").get_attribute("value") == "#ff0000zz"
        page.find(".param button").click()
        page.shows("#status", "Live")
        assert page.find("#param-0 + input").get_attribute("value") == "#ff0000"


def test_the_export_is_the_file_that_its_command_makes(animc, page, tmp_path):
    (tmp_path / "saved").mkdir()
    page.driver.execute_cdp_cmd("Browser.setDownloadBehavior",
                                {"behavior": "allow", "downloadPath": str(tmp_path / "saved")})
    page.keys("li", "lo", "e")
    page.shows("#export-facts", "200×100 · 40 frames · 4 s")
    page.keys(Keys.TAB, "W", Keys.TAB, "100", Keys.TAB, "20", Keys.TAB, "50K", Keys.TAB, Keys.TAB, " ")
    page.shows("#command",
               "animc scene.anim --width 100 --fps 20 --frames 1s:2s --max-size 50K -o scene.webp")
    page.until(lambda: page.text("#export-facts")[:6], "100×50")
    page.keys(Keys.TAB, Keys.ENTER)
    page.until((tmp_path / "saved/scene.webp").exists)
    animc(*shlex.split(page.text("#command"))[1:])
    data = (tmp_path / "scene.webp").read_bytes()
    page.until((tmp_path / "saved/scene.webp").read_bytes, data)
    assert page.find("#export-size").get_attribute("title") == f"{len(data)} bytes"
    page.find("[name=width]").send_keys("x")
    page.until(lambda: "--width takes" in page.text("#export-notes"))
    assert page.find("#download").get_attribute("href") is None


def test_several_inputs_give_a_list_and_reels_play(open_page, scene):
    page = open_page(scene(WALKER), ROOT / "scenes/session.cast")
    assert page.text("#inputs button") == "scene.anim|session.cast"
    page.keys(Keys.PAGE_DOWN)
    page.until(lambda: "in a reel" in page.text("#no-node"))
    page.keys(" ")
    page.until(lambda: page.frame() > 2)
    page.find("#inputs button").click()
    page.shows("#facts", "200×100 · 10 fps · 40 frames")
    page.has_pixel(0, 0, 0, 0, 128)


def test_text_from_a_scene_stays_text(open_page, scene):
    markup = "<img src=x><b>bold"
    source = f'param say = "{markup}"\ntext words {{ content: say }}\n'
    cast = f'{{"version": 2, "width": 9, "height": 2}}\n[0, "o", "a"]\n[1, "m", "{markup}"]\n'
    page = open_page(scene(source, f"{markup}.anim"), scene(cast, "other.cast"))
    page.keys(Keys.DOWN)
    page.until(lambda: markup in page.text("#properties"))
    assert page.text("#title") == f"{markup}.anim"
    scene(source + f'rect {{ size: "{markup}" }}', f"{markup}.anim")
    page.until(lambda: markup in page.text("#problem-list"))
    assert page.script("return document.querySelectorAll('b, img[src=x]').length") == 0
    page.keys(Keys.PAGE_DOWN)
    page.shows(".mark", markup)


def test_it_says_when_the_server_is_gone(animc_path, page, tmp_path):
    page.keys(" ")
    page.server.process.kill()
    page.shows("#status", "Disconnected")
    assert "The server is gone" in page.text("#gone")
    with serving(animc_path, "scene.anim", "--port", page.server.port, cwd=tmp_path):
        page.until(lambda: "new address" in page.text("#gone"))


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_control_fits_at_800_pixels(open_page, scene, scheme):
    page = open_page(scene(WALKER), scene(WALKER, "other.anim"))
    page.resize(800, 600, scheme)
    page.keys("li", Keys.DOWN)
    page.shows("#node-name", "walker")
    assert [] == page.script("""
        return [...document.querySelectorAll("header *, .bar > *, [role=tab], #picture, #scrub")]
          .map((each) => each.getBoundingClientRect())
          .filter((box) => box.right > 800 || box.bottom > 600)""")

    def is_dark():
        shot = Image.open(io.BytesIO(page.driver.get_screenshot_as_png()))
        return shot.convert("L").getpixel((500, 5)) < 64

    assert is_dark() == (scheme == "dark")
    page.keys("t")
    assert is_dark() != (scheme == "dark")
