"""What the wearer looks at: the fixation semantics of Liao, Zhao, Zhang and Dong (2022), section 3.3."""

NO_CLASS = 255  # in place of an index into SCENE_CLASSES
SHARE_EVERY_S = 5.0  # how often the scene is sampled for its classes' shares, whatever the eyes do
