"""Run the tutorials, and copy the pictures that their examples write into the folder given.

In a page, `<!-- made: FILE -->` above an image says which of the examples' files it is.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tutorials import DOCS, run_tutorial

MADE = re.compile(r"<!-- made: (.+?) -->\n!\[[^]]*\]\(\.\./images/(.+?)\)")


def command(*words):
    done = subprocess.run(["statecodes", *words], capture_output=True, text=True, check=False)
    return done.returncode, done.stdout + done.stderr


if __name__ == "__main__":
    for page in sorted(DOCS.glob("tutorials/*.md")):
        if pictures := MADE.findall(page.read_text("utf-8")):
            with tempfile.TemporaryDirectory() as folder:
                run_tutorial(page, folder, command)
                for made, name in pictures:
                    shutil.copyfile(Path(folder, made), Path(sys.argv[1], name))
