"""The `rqbench` command.

Each command imports what it needs in its own body, so that `--help` never waits for numba or scipy.
"""

import signal
import sys
from collections.abc import Sequence
from io import TextIOWrapper

from cyclopts import App, CycloptsError, Parameter

from rq_agent.support.errors import InputError
from rq_benchmark.cli.benchmark import benchmark, report
from rq_benchmark.cli.compare import compare
from rq_benchmark.cli.detect import detect
from rq_benchmark.cli.detector import detector
from rq_benchmark.cli.evaluate import evaluate
from rq_benchmark.cli.explain import explain
from rq_benchmark.cli.regress import regress
from rq_benchmark.cli.speed import speed
from rq_benchmark.cli.train import train
from rq_benchmark.cli.validate import trial, validate
from rq_benchmark.cli.verify import verify
from rq_benchmark.cli.watch import watch

BAD_INPUT = 2
INTERRUPTED = 130

app = App(
    name="rqbench",
    help="Relational reinforcement learning and transfer on Atari games.",
    default_parameter=Parameter(negative=()),
    suppress_keyboard_interrupt=False,
    result_action="return_value",
)
for command in (
    benchmark,
    report,
    train,
    evaluate,
    watch,
    explain,
    detect,
    detector,
    validate,
    trial,
    compare,
    regress,
    verify,
    speed,
):
    app.command(command)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, which returns its exit code or None for 0."""
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # whatever the locale
    # `kill` acts as Ctrl-C does, which stops the workers too.
    earlier_handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return int(app(arguments, exit_on_error=False, print_error=False) or 0)
    except CycloptsError as error:
        return _refuse(f"{error} See `rqbench --help`.")
    except InputError as error:
        return _refuse(str(error))
    except OSError as error:
        from rq_agent.support.files import explain_os_error

        return _refuse(explain_os_error(error))
    except KeyboardInterrupt:
        print("rqbench: interrupted. Training runs resume with the same command.", file=sys.stderr)
        return INTERRUPTED
    finally:
        signal.signal(signal.SIGTERM, earlier_handler)


def _refuse(message: str) -> int:
    print("rqbench:", " ".join(message.split()), file=sys.stderr)
    return BAD_INPUT
