"""Plays films in Chromium, and reports what it shows."""

import base64
import json
import os
import re
import signal
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

FLAGS = ("--headless --no-sandbox --disable-gpu --disable-quic --no-first-run --disable-background-networking"
         " --disable-component-update --disable-sync --enable-logging=stderr").split()
PAGE = """<script type="module">
const results = [];
for (const [data, times] of FILMS) {
  const video = document.createElement("video");
  const until = name => new Promise(done => { video.addEventListener(name, done); video.onerror = done });
  document.documentElement.append(video);
  video.src = URL.createObjectURL(new Blob([Uint8Array.from(atob(data), c => c.charCodeAt(0))]));
  await new Promise(done => { video.requestVideoFrameCallback(done); video.onerror = done });
  const [width, height] = [video.videoWidth, video.videoHeight];
  const result = {error: video.error?.code ?? 0, size: [width, height], duration: video.duration, colors: []};
  for (const time of video.error ? [] : times) {
    // A seek may end before its picture can be drawn, and one within the same picture presents none.
    const presented = new Promise(done => { video.requestVideoFrameCallback(done); setTimeout(done, 3000) });
    video.currentTime = time;
    await Promise.all([until("seeked"), presented]);
    const context = new OffscreenCanvas(width, height).getContext("2d");
    context.drawImage(video, 0, 0);
    result.colors.push([...context.getImageData(width >> 2, height >> 2, 1, 1).data]);
  }
  results.push(result);
  video.remove();
}
console.log("RESULTS " + JSON.stringify(results) + " END");
</script>"""


def play(folder: Path, films: Mapping[str, Sequence[float]]) -> dict[str, Any]:
    """For each file: its `error`, `size` and `duration`, and the `colors` a quarter of the way across and
    down at the given seconds."""
    listed = [(base64.b64encode((folder / name).read_bytes()).decode(), times)
              for name, times in films.items()]
    page = folder / "player.html"
    page.write_text(PAGE.replace("FILMS", json.dumps(listed)))
    command = ["timeout", "300", "chromium", *FLAGS, f"--user-data-dir={folder / 'profile'}", page.as_uri()]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as browser:
        assert browser.stderr
        for line in browser.stderr:
            if found := re.search("RESULTS (.*) END", line):
                os.killpg(browser.pid, signal.SIGKILL)
                return dict(zip(films, json.loads(found[1])))
    raise AssertionError("Chromium gave no results")
