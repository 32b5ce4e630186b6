import subprocess
import sys

import pytest

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")


def peak_megabytes(code):
    """Of a new process that runs the code. `getrusage` would count the memory of the process that started it."""
    program = f"{code}\nprint(open('/proc/self/status').read().partition('VmHWM:')[2].split()[0])"
    return int(subprocess.check_output([sys.executable, "-c", program])) / 1000
