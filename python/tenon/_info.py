"""The standard's inspection utilities."""

from ._tenon import Device, DType, _default_device, devices, isdtype

# The standard's dtypes, which leave out the 16-bit floats.
_NAMES = (
    "bool",
    *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)),
    *("float32", "float64", "complex64", "complex128"),
)


def _chosen(device: Device | str | None) -> Device:
    return _default_device() if device is None else Device(device)


class Info:
    """What the namespace can do, and on which devices."""

    def capabilities(self) -> dict[str, bool | int]:
        """The optional parts of the standard that Tenon has."""
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 32}

    def default_device(self) -> Device:
        """The device that TENON_DEVICE names, or the CPU."""
        return _default_device()

    def default_dtypes(self, *, device: Device | str | None = None) -> dict[str, DType]:
        """The dtypes that new arrays get on a device."""
        double = _chosen(device)._supports("float64")
        return {
            "real floating": DType("float64" if double else "float32"),
            "complex floating": DType("complex128" if double else "complex64"),
            "integral": DType("int64"),
            "indexing": DType("int64"),
        }

    def dtypes(
        self, *, device: Device | str | None = None, kind: str | tuple[str, ...] | None = None
    ) -> dict[str, DType]:
        """The standard's dtypes that a device has, by name; with kind, only those of that kind."""
        chosen = _chosen(device)
        return {
            name: DType(name)
            for name in _NAMES
            if chosen._supports(name) and (kind is None or isdtype(name, kind))
        }

    def devices(self) -> tuple[Device, ...]:
        """Every device, the CPU first."""
        return tuple(devices())


def __array_namespace_info__() -> Info:
    """The standard's inspection utilities."""
    return Info()
