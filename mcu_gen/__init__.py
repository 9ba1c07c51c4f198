"""Compiles a neural voice to fixed-arena integer C for microcontrollers."""

from pathlib import Path

import lazy_loader

__version__ = "0.2.0"

# In a checkout, firmware/, host_tools/ and templates/ lie beside this package, not inside it.
if not Path(__path__[0], "templates").exists():
    __path__.append(str(Path(__path__[0]).parent))

# The names in __init__.pyi are imported on first use, so `mcu-gen --help` does not wait for numpy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
