"""Other projects' images, sheets and reels, which are never copied into this one."""

import os
from pathlib import Path

import pytest

DATA = Path(os.environ.get("ANIM_TEST_DATA", ""))
needs_data = pytest.mark.skipif(not os.environ.get("ANIM_TEST_DATA"), reason="ANIM_TEST_DATA is not set")
