"""Every figure of docs/reference/speed.md, each beside its floor from the same run.

cargo build --release && python3 bench/run.py target/release/dudufu

Needs Linux, nginx, wrk, npm and the Python package polars.
"""

import audit
import gateway

if __name__ == "__main__":
    options = gateway.arguments(__doc__)
    gateway.print_table([*gateway.rows(options.dudufu, options.seconds), *audit.rows(options.dudufu)])
