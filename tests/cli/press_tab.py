"""Usage: press_tab.py SETUP SHELL...

Starts an interactive shell and runs SETUP in it. Then it types each line of standard input,
followed by Tab, and prints the words that the line has become.
"""

import os
import pty
import re
import sys

setup, *shell = sys.argv[1:]
child, terminal = pty.fork()
if child == 0:
    os.execvpe(shell[0], shell, {**os.environ, "TERM": "dumb", "HISTFILE": ""})


def answer(keys: str) -> str:
    os.write(terminal, keys.encode())
    shown = b""
    while not (found := re.search(rb"<<([^%<>]*)>>", shown)):
        shown += os.read(terminal, 4096)
    return found[1].decode()


answer(f"""voxpeak() {{ printf '<<%s>>' "$*"; }}; {setup}; voxpeak\n""")
for line in sys.stdin.read().splitlines():
    print(answer(f"voxpeak {line}\t\n"))
