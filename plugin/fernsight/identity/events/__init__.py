"""Identity events on the wire: signing them, checking them, and locking the screen on them."""
