"""`mcu_gen.bench`, which is both a function to call and a module to import that function from."""

import sys
from types import ModuleType

from mcu_gen.commands.bench import bench

__all__ = ["bench"]


class _CallableModule(ModuleType):
    __call__ = staticmethod(bench)


# Importing this module puts it in the place of the function `mcu_gen.bench`.
sys.modules[__name__].__class__ = _CallableModule
