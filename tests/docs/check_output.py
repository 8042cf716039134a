"""check_output.py <page> <program> runs a page's program, and checks that it prints what the page says.

A comment after `std::cout`, and one that continues it, is a line of the output, unless it starts with a capital.
"""

import re
import subprocess
import sys
from pathlib import Path

PRINTING = re.compile(r"^.*std::cout.*// [^A-Z].*\n(?: +// .*\n)*", re.MULTILINE)

page, program = sys.argv[1:]
promised = [line for match in PRINTING.findall(Path(page).read_text("utf-8")) for line in re.findall("// (.*)", match)]
assert promised, f"{page} promises no output"
output = subprocess.run([program], stdout=subprocess.PIPE, text=True, check=True).stdout
printed = iter(output.splitlines())
for line in promised:
    assert line in printed, f"{page} promises {line!r}, but the program prints:\n{output}"
