"""The language server's messages and their limits, and real clients."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from lsp_client import Editor, Refused, framed

ROOT = Path(__file__).parents[2]
PING = json.dumps({"jsonrpc": "2.0", "id": "é", "method": "textDocument/documentColor",
                   "params": {"textDocument": {"uri": "untitled:1"}}}).encode()


@pytest.fixture
def editor(animc_path, tmp_path):
    editor = Editor(animc_path, tmp_path)
    yield editor
    if editor.process.returncode is None:
        editor.quit()


def refusal(call, *arguments):
    with pytest.raises(Refused) as caught:
        call(*arguments)
    return caught.value.args


def test_requests_need_initialize_and_end_with_shutdown(animc_path, tmp_path):
    editor = Editor(animc_path, tmp_path, initialize=False)
    assert refusal(editor.request, "shutdown")[1] == -32002
    watching = {"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": True}}}
    assert editor.request("initialize", {"capabilities": watching})["serverInfo"]["name"] == "animc"
    editor.notify("initialized", {})
    registration = editor.read()
    assert registration["method"] == "client/registerCapability"
    editor.write(framed(json.dumps({"jsonrpc": "2.0", "id": registration["id"], "result": None}).encode()))
    editor.notify("$/cancelRequest", {"id": 1})
    assert refusal(editor.request, "textDocument/codeLens")[1] == -32601
    assert refusal(editor.request, "initialize", {})[1] == -32600
    assert editor.request("shutdown") is None
    assert refusal(editor.request, "shutdown")[1] == -32600
    editor.notify("exit")
    assert editor.wait() == (0, "")


def test_exit_without_shutdown_fails(editor):
    editor.notify("exit")
    assert editor.wait() == (1, "animc: error: the editor left without `shutdown`\n")


def test_messages_may_come_in_pieces_or_together(editor):
    for byte in b"content-length:%d\r\nContent-Type: a\r\n\r\n%s" % (len(PING), PING):
        editor.write(bytes([byte]))
    editor.write(framed(PING) * 2)
    assert [editor.read()["id"] for _ in range(3)] == ["é"] * 3


@pytest.mark.parametrize("body, code", [
    (b"", -32700), (b'{"a":', -32700), (b'"\xff"', -32700), (b"{}\0", -32700), (b"[]", -32600),
    (b'{"id":1}', -32600), (b'{"id":[],"method":"shutdown"}', -32600),
    (b'{"id":1,"method":"textDocument/hover"}', -32602),
    (b'{"id":1,"method":"textDocument/hover","params":{"textDocument":{"uri":"file:///a"},'
     b'"position":{"line":-1,"character":1e99}}}', -32602),
    (b"[" * 256 + b"]" * 256, -32600), (b"[" * 257 + b"]" * 257, -32700)], ids=lambda value: str(value)[:30])
def test_a_bad_message_gets_an_error_and_the_server_goes_on(editor, body, code):
    editor.write(framed(body))
    assert refusal(editor.answer)[1] == code


@pytest.mark.parametrize("data, cause", [
    (b"Content-Length: -1\r\n\r\n", "needs one `Content-Length`"),
    (b"Content-Length: " + b"9" * 30 + b"\r\n\r\n", "needs one `Content-Length`"),
    (b"Content-Length: 2\r\nContent-Length: 3\r\n\r\n{}", "needs one `Content-Length`"),
    (b"Content-Type: a\r\n\r\n{}", "needs one `Content-Length`"),
    (b"Content-Length: 9\r\n\r\n{}", "ends within a message")])
def test_a_bad_header_ends_the_server(editor, data, cause):
    editor.write(data)
    status, errors = editor.wait()
    assert status == 1 and cause in errors


def test_the_limit_on_a_header(editor):
    def with_header(size):
        return (b"A: ".ljust(size - 2 - len(framed(PING)) + len(PING), b"a") + b"\r\n") + framed(PING)

    editor.write(with_header(8192))
    assert editor.answer() is None
    editor.write(with_header(8193))
    assert editor.wait() == (1, "animc: error: a message's header passes the limit of 8,192 bytes\n")


@pytest.mark.slow
@pytest.mark.parametrize("count, code", [(12_000_000, -32600), (12_000_001, -32700)])
def test_the_limit_on_a_messages_values(editor, count, code):
    editor.write(framed(b"[" + b"0," * (count - 1) + b"0]"))
    assert refusal(editor.answer)[1] == code


@pytest.mark.slow
def test_the_limit_on_a_message(editor):
    editor.write(framed(PING.ljust(64 << 20)))
    assert editor.answer() is None
    editor.write(framed(PING.ljust((64 << 20) + 1)))
    assert refusal(editor.answer) == ("a message passes the limit of 64 MiB", -32600)


@pytest.mark.slow
def test_the_limit_on_open_files(editor):
    for i in range(1000):
        editor.type("let a = 1", f"{i}.anim")
    assert len(editor.ask("documentSymbol")) == 1
    editor.type("let a = 1", "more.anim")
    while (message := editor.read())["method"] != "window/showMessage":
        pass
    assert "more.anim` passes the limit of 1,000 open files" in message["params"]["message"]


@pytest.mark.slow
def test_the_limit_on_a_workspace(editor, tmp_path):
    for i in range(10000):
        (tmp_path / f"{i}.anim").touch()
    assert editor.rename("let ‸a = 1", "b") == {"scene.anim": "let b = 1"}
    (tmp_path / "more.anim").touch()
    assert "limit of 10,000" in refusal(editor.rename, None, "b")[0]


def test_odd_files_in_the_workspace_are_passed_over(editor, tmp_path):
    os.mkfifo(tmp_path / "pipe.anim")
    (tmp_path / "circle").symlink_to(".")
    (tmp_path / "binary.anim").write_bytes(b"\xff\0\xfe")
    changed = editor.rename('import "pipe.anim"\nlet ‸a = 1', "b")
    assert changed == {"scene.anim": 'import "pipe.anim"\nlet b = 1'}


def test_a_place_past_the_end_is_the_end(editor):
    editor.type("let abc = 1\nlet b = abc")
    for line, character in ((1, 2**31 - 1), (2**31 - 1, 0)):
        hover = editor.ask("hover", position={"line": line, "character": character})
        assert "let abc" in hover["contents"]["value"]


def test_scenes_read_below_the_roots_only(animc_path, tmp_path, scene):
    scene("let ink = red", "art/theme.anim")
    (tmp_path / "work").mkdir()
    for flags, count in (((), 1), (("--root", "../art"), 0)):
        editor = Editor(animc_path, tmp_path / "work", *flags)
        editor.type('import "../art/theme.anim"')
        assert len(editor.diagnostics("scene.anim")["scene.anim"]) == count
        editor.quit()


def test_a_file_named_lsp_is_still_an_input(animc, scene, tmp_path):
    assert "takes no input" in animc("lsp", "a.anim", status=2).stderr
    animc(scene("scene { size: 4x4 }", "lsp"), "-o", "out.png")
    assert (tmp_path / "out.png").exists()
    assert "Content-Length" in animc("lsp", "--stdio", stdin=framed(PING).decode()).stdout


def documented(language):
    return re.search(f"```{language}\n(.*?)```", (ROOT / "docs/editors.md").read_text(), re.S)[1]


NEOVIM = """
local seen = {}
local function wait(what, ready) assert(vim.wait(20000, ready, 10), what) end
local function lines() return table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), "\\n") end
local function go_to(word) vim.fn.cursor(1, 1); assert(vim.fn.search(word) > 0) end
local function ask(question)
  return vim.lsp.buf_request_sync(0, question, vim.lsp.util.make_position_params(), 20000)[1].result
end
local function run()
  vim.cmd("edit scene.anim")
  wait("an error", function() return #vim.diagnostic.get(0) == 1 end)
  local fault = vim.diagnostic.get(0)[1]
  seen.fault = vim.fn.getline(fault.lnum + 1):sub(fault.col + 1, fault.end_col)
  vim.cmd("%s/fil:/fill:/")
  wait("no error", function() return #vim.diagnostic.get(0) == 0 end)
  go_to("content")
  vim.lsp.buf.hover()
  wait("a hover", function() return #vim.api.nvim_list_wins() == 2 end)
  seen.hover = vim.fn.getbufline(vim.api.nvim_win_get_buf(vim.api.nvim_list_wins()[2]), 1)[1]
  go_to("ink")
  local offered = ask("textDocument/completion")
  seen.offered = vim.tbl_map(function(item) return item.word end,
                             vim.lsp.util.text_document_completion_list_to_complete_items(offered, "ink"))
  vim.lsp.buf.rename("paint")
  wait("a rename", function() return lines():find("paint") end)
  if vim.lsp.buf.format then vim.lsp.buf.format() else vim.lsp.buf.formatting_sync(nil, 20000) end
  seen.scene = lines()
  go_to("paint")
  wait("the other buffer's change to be sent", function() return #ask("textDocument/definition") > 0 end)
  vim.lsp.buf.definition()
  wait("a jump", function() return vim.fn.expand("%:t") == "theme.anim" end)
  seen.theme = lines()
end
seen.failure = select(2, pcall(run))
vim.fn.writefile({ vim.fn.json_encode(seen) }, "seen.json")
vim.cmd("qall!")
"""


@pytest.mark.tools
@pytest.mark.skipif(not shutil.which("nvim"), reason="needs Neovim")
def test_neovim_with_the_documented_lines(animc_path, tmp_path, scene):
    scene("let ink = red\n", "theme.anim")
    scene('import "theme.anim"\ntext{content:"😀é";fil:ink}\n')
    scene(documented("lua"), "init.lua"), scene(NEOVIM, "try.lua")
    home = {name: str(tmp_path / ".home") for name in ("HOME", *(f"XDG_{kind}_HOME" for kind in (
        "CACHE", "CONFIG", "DATA", "STATE")))}
    subprocess.run(["nvim", "--headless", "-n", "-i", "NONE", "-u", "init.lua", "-c", "luafile try.lua"],
                   cwd=tmp_path, stdin=subprocess.DEVNULL, capture_output=True, check=True, timeout=200,
                   env={**os.environ, **home, "PATH": f"{animc_path.parent}:{os.environ['PATH']}"})
    seen = json.loads((tmp_path / "seen.json").read_text())
    assert "failure" not in seen and "content" in seen.pop("hover")
    assert seen == {"fault": "fil", "offered": ["ink"], "theme": "let paint = red",
                    "scene": 'import "theme.anim"\ntext { content: "😀é"; fill: paint }'}
