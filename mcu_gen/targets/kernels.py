"""What each set of C kernels asks of the weights and the arena, and what it costs."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Costs:
    """Instructions for each unit of work, fitted to emulated counts. Used only for estimates."""

    per_product: float  # multiply-accumulate, padding included
    per_value: float  # that any layer writes
    per_spectrum: float  # that is turned into samples
    per_weight: float = 0  # that is widened, once for each block of columns
    per_leftover_product: float | None = None  # in a kernel for one or two columns, if there is one
    per_kept_product: float = 0  # where widened weights are kept


@dataclass(frozen=True)
class Kernels:
    """The layout that `firmware/runtime/cores/tts_core_<name>*` read; see `tts_kernels.h`."""

    name: str
    costs: Costs
    tile_rows: int = 1  # divides channel_multiple and block_rows
    tile_depth: int = 1  # divides depth_multiple
    wide_tile_depth: int = 1  # the same, for int16 weights
    tile_columns: int = 1
    half_tiles: bool = False  # one or two columns that are left over are padded only to two
    block_rows: int = 32
    block_columns: int = 16
    channel_multiple: int = 2
    depth_multiple: int = 2
    weight_offset: int = 0
    # The workspace, in bytes for each step of a row's depth. The portable kernels need 2 in all.
    work_per_column: int = 0
    work_per_depth: int = 0
    work_only_if_dilated: bool = False  # other input is read where it lies
    keeping_columns: int = 0  # from this many on, a tile's weights are widened once, and kept
    code_bytes: int = 16 * 1024  # an allowance for the engine without options, at -O2 or -Os
    small_biases: bool = False  # int16, widened in each pass: less flash for a little time
    needs: tuple[str, ...] = ()  # other cores' files, by name, that these build on

    @property
    def column_multiple(self) -> int:
        """What a product's columns are padded to, in its sums and its workspace."""
        return self.tile_columns // 2 if self.half_tiles else self.tile_columns

    def column_cost(self, columns: int, keeps: bool = False) -> float:
        """Estimate the instructions to multiply one weight with `columns` columns."""
        tiles, left = divmod(columns, self.tile_columns)
        per_product = self.costs.per_kept_product if keeps else self.costs.per_product
        tile = self.tile_columns * per_product
        if left in (1, 2) and self.costs.per_leftover_product:
            return tiles * tile + 2 * self.costs.per_leftover_product
        return (tiles + bool(left)) * tile


PORTABLE = Kernels(
    "portable",
    Costs(0.1, 2, 10_000),
    tile_rows=8,
    tile_depth=4,
    wide_tile_depth=4,
    tile_columns=4,
    block_rows=64,
    channel_multiple=8,
    depth_multiple=16,
)
_PANEL_BYTES = 16  # four columns of words

RV32 = Kernels(
    "rv32",
    Costs(2.56, 14, 63_000, per_leftover_product=2.9),
    tile_rows=4,
    tile_columns=4,
    channel_multiple=4,
    code_bytes=19_000,
    needs=("scalar",),
)
THUMB1 = Kernels(
    "thumb1",
    Costs(2.70, 24, 122_000),
    tile_columns=4,
    block_rows=64,
    weight_offset=128,
    work_per_depth=_PANEL_BYTES,
    code_bytes=12_000,
    needs=("arm", "panel"),
)
THUMB2 = Kernels(
    "thumb2",
    Costs(1.64, 17, 80_000),
    tile_rows=2,
    tile_columns=4,
    work_per_depth=_PANEL_BYTES,
    code_bytes=13_200,
    needs=("arm", "panel", "scalar"),
)
DSP = Kernels(
    "dsp",
    Costs(0.83, 12, 41_000, per_leftover_product=1.07, per_kept_product=0.76),
    tile_rows=2,
    wide_tile_depth=2,
    tile_columns=4,
    half_tiles=True,
    block_rows=24,
    work_per_column=2,
    keeping_columns=12,
    code_bytes=12_100,
    small_biases=True,
    needs=("arm",),
)
HELIUM = Kernels(
    "helium",
    Costs(0.225, 4, 17_200),
    tile_rows=4,
    tile_depth=8,
    wide_tile_depth=8,
    tile_columns=2,
    channel_multiple=4,
    depth_multiple=8,
    work_per_column=2,
    work_only_if_dilated=True,
    code_bytes=11_500,
)
# The workspace holds one tile of rows, widened to int16.
MAC16 = Kernels(
    "mac16",
    Costs(1.13, 18, 72_000, 2.1),
    tile_rows=2,
    block_columns=32,
    depth_multiple=4,
    work_per_depth=4,
)
PIE = Kernels(
    "pie",
    Costs(0.17, 16, 72_000, 0.3),
    tile_rows=8,
    channel_multiple=8,
    depth_multiple=8,
    work_per_depth=16,
    needs=("mac16",),
)
