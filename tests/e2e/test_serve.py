"""`animc serve`: its command line, who it answers, and what it answers. No browser is needed."""

import contextlib
import io
import os
import re
import shlex
import socket
import subprocess
import time

import numpy as np
import pytest
from PIL import Image
from preview import TIMEOUT, Server, next_line, next_result, serving

WALKER = """\
param tint = #ff0000
scene { size: 40x20; fps: 10; duration: 2s; background: #000080 }
rect walker { position: (frame, 4); size: 6x8; fill: tint }
"""
# Its first frame is quick, and its last is hours away.
SLOW = """\
scene { size: 200x200; fps: 100; duration: 9000s }
for i in range(400) {
  circle { position: (i % 20 * 10, i / 2); radius: 3; velocity: (i, 50); edges: bounce; collide: true }
}
"""
LAST_SLOW_FRAME = 899_999


@pytest.fixture
def serve(animc_path, tmp_path):
    with contextlib.ExitStack() as stack:
        yield lambda *args, **options: stack.enter_context(
            serving(animc_path, *args, cwd=tmp_path, **options))


@pytest.fixture
def server(serve, scene):
    return serve(scene(WALKER))


def pixels_of(result, data):
    assert result["ok"], result
    _, _, width, height = result["area"]
    return np.frombuffer(data, np.uint8).reshape(height, width, 4)


def rendered(animc, tmp_path, *args):
    animc(*args, "-o", "frame.png")
    return np.array(Image.open(tmp_path / "frame.png").convert("RGBA"))


def connect(server):
    return socket.create_connection(("127.0.0.1", server.port), TIMEOUT)


def raw_answer(server, request):
    with connect(server) as peer, contextlib.suppress(ConnectionResetError, BrokenPipeError):
        peer.sendall(request)
        return peer.recv(4096)
    return b""


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def thread_count(server):
    return len(os.listdir(f"/proc/{server.process.pid}/task"))


# ---- The command line ----

def test_the_first_line_is_the_address_with_a_fresh_token(serve, scene):
    addresses = [serve(scene(WALKER), "--port", 0).address for _ in range(2)]
    tokens = [re.fullmatch(r"http://127\.0\.0\.1:\d+/([0-9a-f]{32})/", each)[1] for each in addresses]
    assert tokens[0] != tokens[1]


def test_it_listens_on_loopback_only(server):
    folder = f"/proc/{server.process.pid}"
    sockets = {os.readlink(f"{folder}/fd/{name}") for name in os.listdir(f"{folder}/fd")}
    rows = [line.split() for table in ("tcp", "tcp6") if os.path.exists(f"{folder}/net/{table}")
            for line in open(f"{folder}/net/{table}")]
    assert [row[1] for row in rows if f"socket:[{row[9]}]" in sockets] == [f"0100007F:{server.port:04X}"]


def test_a_port_can_be_chosen_unless_it_is_taken(animc, serve, server):
    error = animc("serve", "scene.anim", "--port", server.port, status=1)
    assert f"cannot listen on port {server.port}: Address already in use" in error.stderr
    assert error.stdout == ""
    server.process.kill()
    server.process.wait()
    assert serve("scene.anim", "--port", server.port).port == server.port


@pytest.mark.parametrize("line, status, message", [
    ("serve", 2, "no scene is given"),
    ("serve missing.anim", 1, "cannot read `missing.anim`"),
    ("serve -", 2, "`animc serve` cannot follow standard input"),
    ("serve scene.anim --port 65536", 2, "from 0 to 65535"),
    ("serve scene.anim -o a.gif", 2, "means nothing to `animc serve`"),
    ("serve scene.anim -D tint=#0f0 -D tnit=red", 2, "did you mean `tint`?"),
    ("serve scene.anim -D tint=12", 2, "`tint` is a colour"),
    ("serve scene.anim --theme dracula", 2, "`--theme` is for casts"),
    ("scene.anim --open", 2, "means nothing to `animc render`"),
])
def test_wrong_command_lines(animc, scene, line, status, message):
    scene(WALKER)
    result = animc(*line.split(), status=status)
    assert message in result.stderr and result.stdout == ""


def test_a_path_named_serve_is_still_an_input(animc, serve, scene, tmp_path):
    scene(WALKER, "serve")
    animc("serve")
    animc("--scale", 2, "serve", "-o", "large.gif")
    assert Image.open(tmp_path / "serve.gif").size == (40, 20)
    assert Image.open(tmp_path / "large.gif").size == (80, 40)
    assert "--port" in animc("serve", "--help").stdout
    assert "no scene is given" in animc("serve", "--port", 0, status=2).stderr
    assert serve("serve").ask("export", format="gif")[0]["command"] == "animc render serve -o serve.gif"


def test_open_starts_a_browser_with_the_address(serve, scene, tmp_path):
    (tmp_path / "xdg-open").write_text('#!/bin/sh\necho "$@" >opened\n')
    (tmp_path / "xdg-open").chmod(0o755)
    server = serve(scene(WALKER), "--open", env={**os.environ, "PATH": str(tmp_path)})
    opened = tmp_path / "opened"
    wait_until(lambda: opened.exists() and opened.read_text() == server.address + "\n")


def test_without_a_browser_it_warns_and_goes_on(start, scene, tmp_path):
    process = start("serve", scene(WALKER), "--open", "-q", stdout=subprocess.PIPE,
                    env={**os.environ, "PATH": str(tmp_path)})
    server = Server(process)
    assert b"cannot start a browser with `xdg-open`" in process.stderr.readline()
    assert server.ask("frame")[0]["ok"]


# ---- Who it answers ----

def test_every_request_needs_the_token(server):
    token = server.root.strip("/")
    wrong = token[:-1] + ("0" if token[-1] != "0" else "1")
    for root in ("/", f"/{wrong}/", f"/{token[:-1]}/", f"/{token}0/", f"/x/{token}/", f"/?{token}/"):
        for name in ("", "main.js", "inputs", "frame"):
            response = server.send(root + name)
            assert response.status == 403 and token.encode() not in response.read()
    assert server.send(server.root).status == 200


def test_host_and_origin_must_be_its_own(server):
    def status(**headers):
        return server.send(server.root + "inputs", headers=headers).status

    port = server.port
    for host in (f"example.test:{port}", f"localhost.test:{port}", "127.0.0.1", f"127.0.0.1:{port}0", ""):
        assert status(Host=host) == 403
    for origin in ("http://example.test", "null", f"https://127.0.0.1:{port}", "http://127.0.0.1:1", ""):
        assert status(Origin=origin) == 403
    assert status(Origin=f"http://127.0.0.1:{port}") == 200
    assert status(Host=f"localhost:{port}", Origin=f"http://localhost:{port}") == 200
    assert b" 403 " in raw_answer(server, f"GET {server.root} HTTP/1.0\r\n\r\n".encode())


def test_it_serves_no_file_by_path(server, tmp_path):
    for name in ("scene.anim", "../scene.anim", "%2e%2e/scene.anim", str(tmp_path / "scene.anim"), "page/",
                 "./main.js", "main.js/", "."):
        response = server.send(server.root + name)
        assert response.status == 404 and b"walker" not in response.read()
    for field in ("input=scene.anim", "overlay=scene.anim", "root=.", "output=a.gif", "depfile=a.d"):
        assert server.send(f"{server.root}export?format=gif&{field}").status == 400


def test_a_parameter_reads_nothing_outside_the_roots(animc_path, scene, tmp_path):
    scene('{"secret": 1}', "outside.json")
    scene("{}", "project/inside.json")
    scene('param file = "inside.json"\nlet data = data(file)\n', "project/scene.anim")
    with serving(animc_path, "scene.anim", cwd=tmp_path / "project") as server:
        assert server.ask("watch")[0]["ok"]
        assert not server.ask("watch", define="file=../outside.json")[0]["ok"]


def test_it_writes_no_file(serve, scene, tmp_path):
    server = serve(scene(WALKER), env={**os.environ, "TMPDIR": str(tmp_path / "absent")})
    for method in ("PUT", "POST", "DELETE", "MKCOL", "OPTIONS"):
        assert server.send(server.root + "scene.anim", method).status == 405
    assert all(server.ask("export", format=name)[0]["ok"] for name in ("gif", "webp", "apng", "svg"))
    assert os.listdir(tmp_path) == ["scene.anim"]


def test_the_page_is_built_in_and_confined(server):
    response = server.send(server.root)
    assert response.headers["Content-Type"] == "text/html; charset=utf-8"
    assert "default-src 'none'; script-src 'self'" in response.headers["Content-Security-Policy"]
    assert response.headers["Referrer-Policy"] == "no-referrer"
    waiting, seen = re.findall(r'(?:src|href)="([^#"]+)"', response.read().decode()), set()
    while waiting:
        seen.add(name := waiting.pop())
        response = server.send(server.root + name)
        text = response.read().decode()
        assert response.status == 200 and not re.search(r"innerHTML|outerHTML|insertAdjacentHTML", text)
        waiting += set(re.findall(r'^import .* from "\./(.*)";', text, re.M)) - seen
    assert {"main.js", "player.js", "base.css"} <= seen


@pytest.mark.parametrize("query", [
    "frame=-1", "frame=1.5", "frame=99999999999999999999", "frame=", "frame", "input=1", "x=nan", "x=1e999",
    "node=a", "revision=xyz", "define=tint", "define==1", "define=tint=a%00b", "other=1", "node=1&" * 2001,
], ids=lambda query: query[:20])
def test_a_wrong_query_is_refused(server, query):
    assert server.send(f"{server.root}frame?{query}").status == 400


def test_requests_are_limited(server):
    head = f"GET {server.root}inputs HTTP/1.1\r\nHost: 127.0.0.1:{server.port}\r\n"
    assert b" 200 " in raw_answer(server, f"{head}\r\n".encode())
    assert b" 413 " in raw_answer(server, f"{head}Content-Length: 9999999999\r\n\r\n".encode())
    for request in (f"{head}Cookie: {'a' * 70_000}\r\n\r\n", f"GET /{'a' * 70_000}", "\0\xff\r\n\r\n"):
        assert b" 200 " not in raw_answer(server, request.encode())
    assert server.ask("frame")[0]["ok"]


def test_silent_and_dropped_connections_block_nothing(serve, scene):
    server = serve(scene("scene { size: 2000x2000; background: red }"))
    request = f"GET {server.root}frame HTTP/1.1\r\nHost: 127.0.0.1:{server.port}\r\n\r\n".encode()
    with contextlib.ExitStack() as stack:
        for sent in [b""] * 6 + [request[:20]] * 6 + [request]:
            stack.enter_context(connect(server)).sendall(sent)
        with server.begin("frame") as dropped:
            next_result(dropped)
        assert pixels_of(*server.ask("frame")).shape == (2000, 2000, 4)


@pytest.mark.parametrize("name, query", [
    ("frame", {"frame": LAST_SLOW_FRAME}), ("export", {"format": "gif"}), ("path", {"node": 1}),
])
def test_a_slow_render_blocks_nothing_and_stops_when_dropped(serve, scene, name, query):
    server = serve(scene(SLOW))
    idle = thread_count(server)
    with server.begin(name, **query) as slow:
        assert "stage" in next_line(slow)
        assert server.ask("frame", frame=1)[0]["ok"]
        assert "stage" in next_line(slow) and thread_count(server) > idle
    wait_until(lambda: thread_count(server) == idle)
    assert server.ask("frame", frame=2)[0]["ok"]


def test_a_dropped_watch_ends(server):
    idle = thread_count(server)
    server.ask("watch")
    wait_until(lambda: thread_count(server) == idle)


def test_a_deep_scene_has_stack_enough(serve, scene):
    server = serve(scene("scene { size: 8x8 }\n" + "group {" * 100 + "rect { size: 4x4 }" + "}" * 100))
    assert server.ask("frame", node=1)[0]["node"]["box"] == [[0, 0], [4, 0], [4, 4], [0, 4]]


# ---- Pictures ----

def test_patches_add_up_to_the_rendered_frames(animc, server, tmp_path):
    canvas, picture, areas = np.zeros((20, 40, 4), np.uint8), 0, []
    for frame in (0, 1, 1, 19, 3):
        result, data = server.ask("frame", frame=frame, picture=picture)
        left, top, width, height = result["area"]
        canvas[top:top + height, left:left + width] = pixels_of(result, data)
        assert np.array_equal(canvas, rendered(animc, tmp_path, "scene.anim", "--frames", frame))
        picture = result["picture"]
        areas.append(result["area"])
    assert areas[:3] == [[0, 0, 40, 20], [0, 4, 7, 8], [0, 0, 0, 0]]
    assert server.ask("frame", frame=3, picture=picture - 1)[0]["area"] == [0, 0, 40, 20]
    assert "there is no frame 20" in server.ask("frame", frame=20)[0]["diagnostics"][0]["text"]


def test_a_frame_too_large_for_a_browser_is_an_error(serve, scene):
    result, _ = serve(scene("scene { size: 20000x2 }")).ask("watch")
    assert not result["ok"] and "--width" in result["diagnostics"][-1]["text"]


def test_saves_are_reported_and_the_last_good_scene_still_draws(serve, scene):
    scene("let paper = #00ff00", "theme.anim")
    server = serve(scene('import "theme.anim"\nscene { size: 2x2; background: paper }'))
    with server.begin("watch") as watch:
        first = next_result(watch)
        scene("let paper = bleu", "theme.anim")
        broken = next_result(watch)
        assert not broken["ok"]
        assert re.search(r"theme.anim:1:13: error.*let paper = bleu.*hint", broken["diagnostics"][0]["text"],
                         re.S)
        assert list(pixels_of(*server.ask("frame", revision=first["revision"]))[0, 0]) == [0, 255, 0, 255]
        scene("let paper = blue", "theme.anim")
        mended = next_result(watch)
        assert list(pixels_of(*server.ask("frame", revision=mended["revision"]))[0, 0]) == [0, 0, 255, 255]


def test_a_scene_that_starts_with_errors_is_served(serve, scene):
    server = serve(scene("rect {"), "-D", "tint=red", "--scale", 2)
    with server.begin("watch") as watch:
        assert not next_result(watch)["ok"]
        scene(WALKER)
        assert next_result(watch)["info"]["width"] == 80


def test_each_input_takes_the_defines_that_it_has(animc, serve, scene):
    animc(scene(WALKER), "-o", "reel.gif")
    server = serve("scene.anim", scene("param n = 1", "other.anim"), "reel.gif", "-D", "n=2", "-Dtint=blue")
    listed, _ = server.ask("inputs")
    assert listed["inputs"] == ["scene.anim", "other.anim", "reel.gif"]
    results = [server.ask("watch", input=i, define=listed["defines"])[0] for i in range(3)]
    assert [result["defines"] for result in results] == [["tint=blue"], ["n=2"], []]
    assert results[2]["outline"] is None and results[2]["diagnostics"] == []
    assert list(pixels_of(*server.ask("frame", input=2, frame=5))[5, 5]) == [255, 0, 0, 255]


def test_text_stays_text(serve, scene):
    text = '</script><b>"\\\n\x07é\u2028'
    name = scene('param say = "x"\ntext words { content: say }', 'a "<b>\x01.anim')
    server = serve(name)
    assert server.ask("inputs")[0]["inputs"] == [name]
    result, _ = server.ask("watch", define=f"say={text}")
    assert result["info"]["parameters"][0]["value"] == text and result["defines"] == [f"say={text}"]
    with server.begin("watch") as response:
        assert response.headers["Content-Type"] == "application/octet-stream"
        assert response.headers["X-Content-Type-Options"] == "nosniff"


# ---- Exports ----

@pytest.mark.parametrize("flags, query", [
    ([], {"format": "gif"}),
    ([], {"format": "apng", "frames": "0.5s:1s", "fps": "30000/1001"}),
    (["--scale", 3, "--bounce"], {"format": "webp", "width": 60, "quality": 50}),
    (["--reverse"], {"format": "svg", "width": 60}),
    (["--fps", 20, "--background", "#fff"], {"format": "gif", "fps": 5, "max_size": "2K"}),
])
def test_the_command_line_makes_the_same_file(animc_path, serve, scene, tmp_path, flags, query):
    name = scene(WALKER + 'param say = ""\ntext { content: say; font_size: 8 }', "-it's 100%d.anim")
    result, data = serve(*flags, "--", name).ask("export", define=["tint=#0f0", "say=$(a) 'b'"], **query)
    assert result["ok"], result
    line = result["command"].replace("animc", shlex.quote(str(animc_path)), 1)
    subprocess.run(["sh", "-c", line], cwd=tmp_path, check=True)
    assert data == (tmp_path / result["name"]).read_bytes()
    found = "SVG" if data.startswith(b"<svg") else Image.open(io.BytesIO(data)).format
    assert found == query["format"].upper().replace("APNG", "PNG")


def test_an_export_is_never_named_as_its_input(animc, serve, scene):
    animc(scene(WALKER), "-o", "reel.gif", "-o", "frames/")
    server = serve("reel.gif", "frames/", "frames/frame_%03d.png")
    names = [server.ask("export", input=i, format="gif")[0]["name"] for i in range(3)]
    assert names == ["reel-export.gif", "frames.gif", "frame_.gif"]


def test_an_export_is_never_named_as_a_file_that_the_scene_reads(animc, serve, scene, tmp_path):
    for name in ("logo.svg", "logo-export.svg"):
        scene('<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>', name)
    server = serve(scene('svg { file: "logo.svg" }\nsvg { file: "./logo-export.svg" }', "logo.anim"))
    result, data = server.ask("export", format="svg")
    assert result["name"] == "logo-export-export.svg"
    animc(*shlex.split(result["command"])[1:])
    assert (tmp_path / result["name"]).read_bytes() == data
    assert server.ask("export", format="svg")[0]["name"] == result["name"]


@pytest.mark.parametrize("query, message", [
    ({"format": "txt"}, "no such format"), ({}, "no such format"),
    ({"format": "gif", "width": "wide"}, "`--width` takes"), ({"format": "gif", "max_size": "10"}, "fit"),
])
def test_a_failed_export_says_why(server, query, message):
    result, data = server.ask("export", **query)
    assert not result["ok"] and message in result["diagnostics"][0]["text"] and data == b""
    assert "/dev/fd" not in result["diagnostics"][0]["message"]
