"""Fixtures for all the Python tests. TENON_TEST_DEVICES, a list of names, limits the devices."""

import os

import pytest

# SciPy reads this when it is first imported.
os.environ["SCIPY_ARRAY_API"] = "1"
os.environ.pop("TENON_DEVICE", None)

import tenon as tn

NAMES = os.environ.get("TENON_TEST_DEVICES")
DEVICES = [tn.Device(name) for name in NAMES.split(",")] if NAMES else tn.devices()


@pytest.fixture(params=DEVICES, ids=str)
def device(request):
    return request.param


@pytest.fixture(params=[device for device in DEVICES if device != "cpu"], ids=str)
def gpu(request):
    return request.param
