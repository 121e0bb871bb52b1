"""Player's raw data export, with two more tables that say which rows were rescued.

Player starts no new plugin by itself, and an export without the mark would pass estimated pupil sizes off as
measured. So this class takes the name of Player's own exporter, which it runs first and leaves unchanged.
"""

import logging
from pathlib import Path
from typing import Any, Dict, Tuple

import raw_data_exporter as stock

from .export_marks import mark_gaze_row, mark_pupil_row

logger = logging.getLogger(__name__)

_FIELDS = """
    fernsight_pupil_positions.csv, fernsight_gaze_positions.csv:
        The same rows and keys, and
        rescued - 1 if the pupil, or either pupil behind the gaze, came from Fernsight's fallback, else 0
        Pupil sizes are blank where a rescued pupil's outline was not visible.
"""


class _Marked:
    mark: Any

    @classmethod
    def csv_export_filename(cls) -> str:
        return "fernsight_" + super().csv_export_filename()  # type: ignore[misc]

    @classmethod
    def csv_export_labels(cls) -> Tuple[str, ...]:
        return (*super().csv_export_labels(), "rescued")  # type: ignore[misc]

    @classmethod
    def dict_export(cls, raw_value: Any, world_index: int) -> Dict[str, Any]:
        return cls.mark(super().dict_export(raw_value, world_index), raw_value)  # type: ignore[misc]


class _PupilTable(_Marked, stock.Pupil_Positions_Exporter):
    mark = staticmethod(mark_pupil_row)


class _GazeTable(_Marked, stock.Gaze_Positions_Exporter):
    mark = staticmethod(mark_gaze_row)


class Raw_Data_Exporter(stock.Raw_Data_Exporter):
    __doc__ = (stock.Raw_Data_Exporter.__doc__ or "") + _FIELDS  # Player writes it beside the tables.

    def export_data(self, export_window: Any, export_dir: str) -> None:
        super().export_data(export_window, export_dir)
        pool, folder = self.g_pool, Path(export_dir).resolve()
        if folder.parent != Path(pool.rec_dir, "exports").resolve():  # The name came over the bus.
            return
        if self.should_export_pupil_positions:
            self._write(_PupilTable(), pool.pupil_positions[..., ...], export_window, folder)
        if self.should_export_gaze_positions:
            self._write(_GazeTable(), pool.gaze_positions, export_window, folder)

    def _write(self, table: Any, data: Any, window: Any, folder: Path) -> None:
        path = folder / table.csv_export_filename()
        if path.exists():
            return
        least = 0.0 if self.should_include_low_confidence_data else self.g_pool.min_data_confidence
        try:
            table.csv_export_write(data, self.g_pool.timestamps, window, str(folder), least)
        except Exception as error:  # It would end Player.
            logger.error(f"Could not write {path.name}: {error}")
            if path.exists():
                path.unlink()
