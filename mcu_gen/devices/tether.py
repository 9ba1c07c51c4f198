"""A script that runs its arguments as a command until its own standard input closes.

That happens however the parent ends, even by SIGKILL, so no emulator is left behind.
"""

import os
import subprocess
import sys
import threading


def main() -> int:
    """Return the command's status."""
    child = subprocess.Popen(sys.argv[1:], stdin=subprocess.DEVNULL)

    def kill_at_end_of_input() -> None:
        os.read(sys.stdin.fileno(), 1)
        child.kill()

    threading.Thread(target=kill_at_end_of_input, daemon=True).start()
    return child.wait()


if __name__ == "__main__":
    sys.exit(main())
