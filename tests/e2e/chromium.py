"""Draws a local page with Chromium."""

import subprocess
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pictures import read_image

FLAGS = ("--headless --no-sandbox --disable-gpu --disable-quic --no-first-run --disable-sync "
         "--disable-background-networking --disable-component-update "
         "--default-background-color=00000000 --window-size=600,800")


def screenshot(page: Path) -> NDArray[np.uint8]:
    """RGBA, clear where the page has no background. Its files go beside the page."""
    picture = page.with_suffix(".png")
    subprocess.run(["chromium", *FLAGS.split(), f"--user-data-dir={page.parent / 'profile'}",
                    f"--screenshot={picture}", page.as_uri()], capture_output=True, timeout=300, check=True)
    return read_image(picture)
