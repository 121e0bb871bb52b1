"""Who wears the headset: profiles and settings, judged live or from a recording, and told in signed events."""
