"""The plugin in Capture's world process, or in Service, that publishes who wears the headset."""

import logging
import traceback
from typing import Any, Callable, Dict, List, Optional

from plugin import Plugin

from .framing import Message
from .identity_banner import Banner
from .identity_link import IdentityLink
from .identity_menu import IdentityMenu

logger = logging.getLogger(__name__)


class Fernsight_Identity(Plugin):
    icon_chr = "ID"
    icon_size_delta = -12
    order = 0.85

    @classmethod
    def is_available_within_context(cls, g_pool: Any) -> bool:
        # Else a second `start_plugin` would replace this one, and wipe out a verdict or an enrolment.
        running = any(isinstance(other, cls) and other.alive for other in getattr(g_pool, "plugins", ()))
        return g_pool.app in ("capture", "service") and not running

    def __init__(self, g_pool: Any, **ignored: Any) -> None:
        """Anyone on the network can send keywords with `start_plugin`, so none is used."""
        super().__init__(g_pool)
        self._link = IdentityLink(g_pool.ipc_sub_url, g_pool.ipc_push_url, g_pool.get_timestamp, self._camera)
        self._logged = ""

    def recent_events(self, events: Dict[str, Any]) -> None:
        self._shielded(self._keep_up, events)

    def on_notify(self, notification: Message) -> None:
        # Without pupil data, Service calls nothing else; its window's timer is a notification.
        if self.g_pool.app == "service":
            self._shielded(self._keep_up, {})

    def init_ui(self) -> None:
        self.add_menu()
        self.menu.label = "Fernsight Identity"
        self._controls = IdentityMenu(self.menu, self._link)
        self._banner = Banner()

    def gl_display(self) -> None:
        self._shielded(self._draw)

    def deinit_ui(self) -> None:
        self.remove_menu()

    def cleanup(self) -> None:
        self._link.worker.close()

    def _keep_up(self, events: Dict[str, Any]) -> None:
        signed = self._link.exchange()
        if signed:
            self._record(signed)
        self._link.offer_frame(events.get("frame"))
        if self._link.worker.problem:
            self._log_once(f"The identity worker is down: {self._link.worker.problem}")
        elif signed:
            self._logged = ""

    def _record(self, signed: List[Message]) -> None:
        """Straight to the recorder: Capture would publish again whatever is put into its own `events`."""
        for plugin in self.g_pool.plugins:
            if type(plugin).__name__ == "Recorder":
                plugin.recent_events({"identity": signed})

    def _draw(self) -> None:
        self._controls.refresh()
        self._banner.draw(self._link.status)

    def _camera(self) -> Optional[Message]:
        intrinsics = getattr(getattr(self.g_pool, "capture", None), "intrinsics", None)
        if intrinsics is None:
            return None
        return {
            "camera_matrix": intrinsics.K.tolist(),
            "dist_coefs": intrinsics.D.tolist(),
            "resolution": [int(side) for side in intrinsics.resolution],
            "cam_type": intrinsics.cam_type,
        }

    def _shielded(self, action: Callable[..., None], *arguments: Any) -> None:
        """An exception here would end the whole application, and any recording with it."""
        try:
            action(*arguments)
        except Exception:
            self._log_once(traceback.format_exc())

    def _log_once(self, problem: str) -> None:
        if problem != self._logged:
            self._logged = problem
            logger.warning(problem)  # With arguments, it would reach the log as a list.
