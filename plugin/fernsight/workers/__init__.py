"""The two processes behind the shims."""
