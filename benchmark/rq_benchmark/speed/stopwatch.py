"""Run a command, and print its wall-clock seconds, CPU seconds and peak megabytes as JSON.

A process starts with its parent's peak memory, so this small one stands between the two.
"""

import json
import resource
import subprocess
import sys
import time

_BYTES = 1 if sys.platform == "darwin" else 1024  # the unit of ru_maxrss

if __name__ == "__main__":
    started = time.perf_counter()
    code = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
    seconds, used = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    print(json.dumps([seconds, used.ru_utime + used.ru_stime, used.ru_maxrss * _BYTES / 1e6]))
    sys.exit(code)
