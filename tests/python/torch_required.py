"""A pytest plugin: where CI is set, a test that is skipped for want of PyTorch fails instead."""

import os

import pytest

ADVICE = """PyTorch is missing, and CI is set. `make test` gives PyTorch to the tests that have
"torch" in their name or their file's, through tools/torch-python."""


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if os.environ.get("CI") and report.skipped and "import 'torch" in str(report.longrepr):
        report.outcome, report.longrepr = "failed", ADVICE
    return report
