import os
import signal
import sys
from pathlib import Path

import hypothesis
import pytest
from support import without_gpu

import voxpeak

# The manual's simulated images, and the scripts that generate its references.
sys.path += [str(Path(__file__).parents[2] / folder) for folder in ("docs", "docs/site")]

hypothesis.settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(hypothesis.HealthCheck),
    max_examples=max(1, round(200 * float(os.environ.get("VOXPEAK_TEST_SCALE", 1)))),
)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(params=["cpu", "cuda"])
def backend(request):
    try:
        voxpeak.find_peaks([0], backend=request.param)
    except ValueError as error:
        if request.param == "cpu":
            raise
        without_gpu(str(error))
    return request.param


def pytest_addoption(parser):
    parser.addoption("--tap", action="store_true", help="also report in the Test Anything Protocol")


def pytest_terminal_summary(terminalreporter, config):
    if not config.getoption("--tap"):
        return
    verdicts = {"passed": "ok", "skipped": "ok", "failed": "not ok", "error": "not ok"}
    lines = []
    for outcome, verdict in verdicts.items():
        for report in terminalreporter.getreports(outcome):
            reason = report.longrepr[2].removeprefix("Skipped:") if report.skipped else ""
            lines.append(f"{verdict} - {report.nodeid}{reason and ' # SKIP'}{reason}")
    terminalreporter.write_line("\n".join([f"1..{len(lines)}", *lines]))


@pytest.fixture
def interruptible():
    """A process that was started in the background ignores Ctrl-C."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)
