from .commands.bench import bench as bench
from .commands.build import build as build
from .commands.doctor import doctor as doctor
from .commands.flash import flash as flash
from .commands.inspect import inspect as inspect
from .commands.phonemize import phonemize as phonemize
from .commands.run import run as run
from .commands.say import say as say
from .commands.verify import verify as verify
from .devices.connect import connect as connect
from .errors import McuGenError as McuGenError
from .folder import open_build as open_build
from .graph.noise import board_noise as board_noise
from .harness.engine import Engine as Engine
from .host_tools.board import Board as Board
from .options import Options as Options
from .verification.page import write_page as write_page
from .voices import load_voice as load_voice

__version__: str
